AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: ringkv, a key-value store behind API Gateway and Lambda

Parameters:
  Nodes:
    Type: String
    Default: node-a,node-b,node-c
    Description: Comma-separated names of the nodes on the hash ring.
    AllowedPattern: "^[A-Za-z0-9._:, -]*$"
    ConstraintDescription: "must be comma-separated names made of A-Z a-z 0-9 . _ : -"
  Store:
    Type: String
    Default: auto
    AllowedValues: [auto, dynamodb, memory]
    Description: auto is DynamoDB when deployed and memory under sam local. With memory, each container has its own keys and loses them.
  AdminTokenSha256:
    Type: String
    Default: ""
    Description: SHA-256 of the admin token, in hex, or several with commas between. Deployed without one, the API answers 401.
    AllowedPattern: "^([0-9a-fA-F]{64}(,[0-9a-fA-F]{64})*)?$"
    ConstraintDescription: must be the token's SHA-256 as 64 hex digits, not the token itself, or several with only commas between
  CorsOrigins:
    Type: String
    Default: ""
    Description: Comma-separated origins that browsers may call from, such as https://app.example.com.
  MemorySize:
    Type: Number
    Default: 512
    MinValue: 128
    MaxValue: 10240
    Description: The function's memory in MB.
  Architecture:
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]
    Description: The function's processor. Give sam build the same value as sam local or sam deploy.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long CloudWatch keeps the function's log.
  AccessLog:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Logs a line for each operation, with its token's name, and Lambda's own lines for each invocation.
  ExistingTable:
    Type: String
    Default: ""
    AllowedPattern: "^([A-Za-z0-9_.-]{3,255})?$"
    ConstraintDescription: must be a table's name, not its ARN
    Description: The name of a table that a deleted stack kept, to use instead of a new one. Needs ExistingBucket.
  ExistingBucket:
    Type: String
    Default: ""
    AllowedPattern: "^([a-z0-9.-]{3,63})?$"
    ConstraintDescription: must be a bucket's name, not its ARN
    Description: The name of the bucket that was kept with ExistingTable.
  ThrottleRate:
    Type: Number
    Default: 1000
    MinValue: 1
    Description: Requests a second that the gateway lets through. Beyond that it answers 429.
  ThrottleBurst:
    Type: Number
    # The most that some regions allow.
    Default: 1250
    MinValue: 1
    Description: Requests that the gateway lets through in one burst.
  EnableFunctionUrl:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Adds a Function URL, which is cheaper than the gateway but is not throttled by it.
  MaxConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Reserves this many containers and allows no more. 0 reserves none, as a new account requires.
  AlarmTopicArn:
    Type: String
    Default: ""
    AllowedPattern: "^(arn:[a-z-]+:sns:.+)?$"
    ConstraintDescription: must be an SNS topic's ARN
    Description: An SNS topic that the alarms notify.
  CommandQueue:
    Type: String
    Default: none
    AllowedValues: [none, standard, fifo]
    Description: Adds an SQS queue whose messages are operations, and its dead-letter queue. A change replaces both, so empty them first.
  QueueConcurrency:
    Type: Number
    Default: 5
    MinValue: 2
    MaxValue: 1000
    Description: The most containers that CommandQueue's backlog may take, so that others are left for requests.
  EnableBus:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Adds an EventBridge bus whose "ringkv Command" events are operations.
  CommandTopicArn:
    Type: String
    Default: ""
    AllowedPattern: "^(arn:[a-z-]+:sns:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+)?$"
    ConstraintDescription: must be the ARN of a standard SNS topic; a FIFO topic cannot invoke a function
    Description: An existing SNS topic in this region whose messages are operations.
  CommandStreamArn:
    Type: String
    Default: ""
    AllowedPattern: "^(arn:[a-z-]+:kinesis:[a-z0-9-]+:[0-9]{12}:stream/[A-Za-z0-9_.-]+)?$"
    ConstraintDescription: must be a Kinesis stream's ARN
    Description: An existing Kinesis stream whose records are operations. It is read from its oldest record.
  EnableFailureQueue:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Keeps failed asynchronous invocations in a queue. A bus, topic or stream implies it.
  EnableChangeEvents:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Publishes a "Key Changed" event for each change. Implies the bus.
  ExistingTableStreamArn:
    Type: String
    Default: ""
    AllowedPattern: "^(arn:[a-z-]+:dynamodb:[a-z0-9-]+:[0-9]{12}:table/[^/]+/stream/.+)?$"
    ConstraintDescription: must be the table's LatestStreamArn
    Description: The stream of ExistingTable, which change events need.

Rules:
  # A table's items point at the objects in its bucket, so half of the pair is of no use.
  StorageIsAttachedWhole:
    RuleCondition: !Or
      - !Not [!Equals [!Ref ExistingTable, ""]]
      - !Not [!Equals [!Ref ExistingBucket, ""]]
    Assertions:
      - Assert: !And
          - !Not [!Equals [!Ref ExistingTable, ""]]
          - !Not [!Equals [!Ref ExistingBucket, ""]]
        AssertDescription: Give ExistingTable and ExistingBucket together.
  ChangeEventsHaveAStream:
    RuleCondition: !Equals [!Ref EnableChangeEvents, "true"]
    Assertions:
      - Assert: !Not [!Equals [!Ref Store, memory]]
        AssertDescription: Change events come from the table, so Store cannot be memory.
      - Assert: !Or
          - !Equals [!Ref ExistingTable, ""]
          - !Not [!Equals [!Ref ExistingTableStreamArn, ""]]
        AssertDescription: Change events on ExistingTable need ExistingTableStreamArn.
  # ringkv deploy reads this list too. It is what cfn-lint's rule E3006 knows.
  FunctionUrlIsOfferedHere:
    RuleCondition: !Equals [!Ref EnableFunctionUrl, "true"]
    Assertions:
      - Assert: !Not
          - Fn::Contains:
              - [ap-east-2, ap-south-2, ap-southeast-4, ap-southeast-5, ap-southeast-6, ap-southeast-7, ca-west-1,
                 cn-northwest-1, eu-central-2, il-central-1, me-central-1, mx-central-1, us-gov-east-1, us-gov-west-1]
              - !Ref AWS::Region
        AssertDescription: AWS has no Function URLs in this region, so EnableFunctionUrl must be false.

Conditions:
  HasCorsOrigins: !Not [!Equals [!Ref CorsOrigins, ""]]
  UsesStorage: !Not [!Equals [!Ref Store, memory]]
  CreatesStorage: !And
    - !Condition UsesStorage
    - !Equals [!Ref ExistingTable, ""]
  HasFunctionUrl: !Equals [!Ref EnableFunctionUrl, "true"]
  LogsAccess: !Equals [!Ref AccessLog, "true"]
  CapsConcurrency: !Not [!Equals [!Ref MaxConcurrency, 0]]
  NotifiesTopic: !Not [!Equals [!Ref AlarmTopicArn, ""]]
  HasQueue: !Not [!Equals [!Ref CommandQueue, none]]
  QueueIsFifo: !Equals [!Ref CommandQueue, fifo]
  HasTopic: !Not [!Equals [!Ref CommandTopicArn, ""]]
  HasStream: !Not [!Equals [!Ref CommandStreamArn, ""]]
  PublishesChanges: !And
    - !Condition UsesStorage
    - !Equals [!Ref EnableChangeEvents, "true"]
  HasBus: !Or
    - !Equals [!Ref EnableBus, "true"]
    - !Condition PublishesChanges
  HasBusOrTopic: !Or
    - !Condition HasBus
    - !Condition HasTopic
  HasFailureQueue: !Or
    - !Equals [!Ref EnableFailureQueue, "true"]
    - !Condition HasBusOrTopic
    - !Condition HasStream

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    Condition: CreatesStorage
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - AttributeName: pk
          AttributeType: S
        - AttributeName: sk
          AttributeType: S
      KeySchema:
        - AttributeName: pk
          KeyType: HASH
        - AttributeName: sk
          KeyType: RANGE
      TimeToLiveSpecification:
        AttributeName: ttl
        Enabled: true
      PointInTimeRecoverySpecification:
        PointInTimeRecoveryEnabled: true
      StreamSpecification: !If [PublishesChanges, {StreamViewType: KEYS_ONLY}, !Ref AWS::NoValue]

  Bucket:
    Type: AWS::S3::Bucket
    Condition: CreatesStorage
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      VersioningConfiguration:
        Status: Enabled
      LifecycleConfiguration:
        Rules:
          # A table restored to any point of its 35 days still finds its large values.
          - Id: KeepRemovedValuesForRecovery
            Status: Enabled
            NoncurrentVersionExpiration:
              NoncurrentDays: 35
            ExpiredObjectDeleteMarker: true
      # Browsers send and fetch large values by signed URLs. The signature decides who may.
      CorsConfiguration:
        CorsRules:
          # The console's own origins. Naming them exactly would be circular, since the function needs the bucket.
          - AllowedOrigins:
              - !Sub https://*.execute-api.${AWS::Region}.${AWS::URLSuffix}
              - !Sub https://*.lambda-url.${AWS::Region}.on.aws
            AllowedMethods: [GET, PUT]
            AllowedHeaders: ["*"]
            MaxAge: 600
          - !If
            - HasCorsOrigins
            - AllowedOrigins: !Split [",", !Join ["", !Split [" ", !Ref CorsOrigins]]]
              AllowedMethods: [GET, PUT]
              AllowedHeaders: ["*"]
              ExposedHeaders: [ETag, Content-Range]
              MaxAge: 600
            - !Ref AWS::NoValue

  # A REST API, because it alone keeps keys encoded on AWS and carries binary bodies under sam local.
  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: prod
      # Without this, SAM also creates a stage named "Stage".
      OpenApiVersion: 3.0.1
      EndpointConfiguration:
        Type: REGIONAL
      # */* in SAM's escaping. It breaks SAM's own CORS preflight, so the function answers OPTIONS.
      BinaryMediaTypes: ["*~1*"]
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref ThrottleRate
          ThrottlingBurstLimit: !Ref ThrottleBurst
      # The gateway cannot match an origin against a list. Its own errors tell nothing of the store, so any page may read them.
      # A throttled preflight still shows in a browser as a network error.
      GatewayResponses:
        THROTTLED:
          StatusCode: 429
          ResponseParameters:
            Headers:
              Access-Control-Allow-Origin: "'*'"
          ResponseTemplates:
            application/json: '{"error":"too many requests; nothing was written, try again","code":"throttled"}'
        DEFAULT_4XX:
          ResponseParameters:
            Headers:
              Access-Control-Allow-Origin: "'*'"
          ResponseTemplates:
            application/json: '{"message":$context.error.messageString}'
        # With no code, because this is a time-out as well as Lambda's throttle: the write may have happened.
        DEFAULT_5XX:
          ResponseParameters:
            Headers:
              Access-Control-Allow-Origin: "'*'"
          ResponseTemplates:
            application/json: '{"message":$context.error.messageString}'

  KVFunction:
    Type: AWS::Serverless::Function
    Metadata:
      # The makefile method is not told the architecture.
      BuildMethod: go1.x
    Properties:
      Description: The ringkv API
      CodeUri: functions/kv
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures:
        - !Ref Architecture
      MemorySize: !Ref MemorySize
      Role: !GetAtt KVRole.Arn
      ReservedConcurrentExecutions: !If [CapsConcurrency, !Ref MaxConcurrency, !Ref AWS::NoValue]
      # Just under API Gateway's 29 s. The queue's VisibilityTimeout follows from it.
      Timeout: 28
      LoggingConfig:
        LogFormat: JSON
        LogGroup: !Ref KVLogGroup
        # At INFO, Lambda logs the start and the end of every invocation.
        SystemLogLevel: !If [LogsAccess, INFO, WARN]
      Environment:
        # sam local passes on a variable from the shell only if it is declared here.
        Variables:
          KV_NODES: !Ref Nodes
          KV_STORE: !Ref Store
          KV_TABLE: !If [CreatesStorage, !Ref Table, !Ref ExistingTable]
          KV_BUCKET: !If [CreatesStorage, !Ref Bucket, !Ref ExistingBucket]
          KV_ADMIN_TOKEN_SHA256: !Ref AdminTokenSha256
          KV_CORS_ORIGINS: !Ref CorsOrigins
          KV_ACCESS_LOG: !Ref AccessLog
          KV_MEMORY_MB: !Ref AWS::NoValue
          KV_MAINTAIN: !Ref AWS::NoValue
          AWS_ENDPOINT_URL: !Ref AWS::NoValue
      Events:
        # /{proxy+} does not match the root.
        Root:
          Type: Api
          Properties:
            RestApiId: !Ref Api
            Path: /
            Method: ANY
        Keys:
          Type: Api
          Properties:
            RestApiId: !Ref Api
            Path: /{proxy+}
            Method: ANY

  KVLogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  KVRole:
    Type: AWS::IAM::Role
    Metadata:
      cfn-lint:
        config:
          # The linter does not know that ExistingTable and ExistingBucket are set wherever they are used.
          ignore_checks: [W1031]
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt KVLogGroup.Arn
        - !If
          - UsesStorage
          - PolicyName: storage
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                # A transaction has no action of its own: it needs those of its members.
                - Effect: Allow
                  Action:
                    - dynamodb:GetItem
                    - dynamodb:BatchGetItem
                    - dynamodb:Query
                    - dynamodb:Scan
                    - dynamodb:PutItem
                    - dynamodb:UpdateItem
                    - dynamodb:DeleteItem
                    - dynamodb:BatchWriteItem
                    - dynamodb:ConditionCheckItem
                  Resource: !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${TableName}
                    - TableName: !If [CreatesStorage, !Ref Table, !Ref ExistingTable]
                # Without DeleteObjectVersion, the function cannot destroy what a restore needs.
                - Effect: Allow
                  Action: [s3:PutObject, s3:GetObject, s3:GetObjectVersion, s3:DeleteObject]
                  Resource: !Sub
                    - arn:${AWS::Partition}:s3:::${BucketName}/${TableName}/*
                    - BucketName: !If [CreatesStorage, !Ref Bucket, !Ref ExistingBucket]
                      TableName: !If [CreatesStorage, !Ref Table, !Ref ExistingTable]
                - Effect: Allow
                  Action: s3:ListBucket
                  Resource: !Sub
                    - arn:${AWS::Partition}:s3:::${BucketName}
                    - BucketName: !If [CreatesStorage, !Ref Bucket, !Ref ExistingBucket]
          - !Ref AWS::NoValue
        - !If
          - HasQueue
          - PolicyName: queue
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                  Resource: !GetAtt Queue.Arn
          - !Ref AWS::NoValue
        - !If
          - HasStream
          - PolicyName: stream
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action:
                    - kinesis:DescribeStream
                    - kinesis:DescribeStreamSummary
                    - kinesis:GetRecords
                    - kinesis:GetShardIterator
                    - kinesis:ListShards
                    - kinesis:ListStreams
                  Resource: !Ref CommandStreamArn
          - !Ref AWS::NoValue
        - !If
          - HasFailureQueue
          - PolicyName: failures
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: sqs:SendMessage
                  Resource: !GetAtt FailureQueue.Arn
          - !Ref AWS::NoValue

  # Not one of the function's Events, which cannot have a condition.
  MaintainSchedule:
    Type: AWS::Events::Rule
    Condition: UsesStorage
    Properties:
      Description: Runs ringkv's maintenance
      ScheduleExpression: rate(1 minute)
      State: ENABLED
      Targets:
        - Id: maintain
          Arn: !GetAtt KVFunction.Arn

  MaintainPermission:
    Type: AWS::Lambda::Permission
    Condition: UsesStorage
    Properties:
      FunctionName: !Ref KVFunction
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt MaintainSchedule.Arn

  # Open to all, like the gateway: the function checks the token. Some regions lack this type,
  # so while HasFunctionUrl is false, ringkv deploy leaves out all that has that condition.
  KVUrl:
    Type: AWS::Lambda::Url
    Condition: HasFunctionUrl
    Properties:
      TargetFunctionArn: !GetAtt KVFunction.Arn
      AuthType: NONE

  KVUrlPermission:
    Type: AWS::Lambda::Permission
    Condition: HasFunctionUrl
    Properties:
      FunctionName: !Ref KVFunction
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE

  KVUrlInvokePermission:
    Type: AWS::Lambda::Permission
    Condition: HasFunctionUrl
    Properties:
      FunctionName: !Ref KVFunction
      Action: lambda:InvokeFunction
      Principal: "*"
      # A direct invocation needs no token, so without this line anyone could reach every key.
      InvokedViaFunctionUrl: true

  # No content-based deduplication: two equal incr messages must count twice.
  Queue:
    Type: AWS::SQS::Queue
    Condition: HasQueue
    Properties:
      FifoQueue: !If [QueueIsFifo, true, !Ref AWS::NoValue]
      SqsManagedSseEnabled: true
      # Six times the function's timeout, which leaves Lambda room to retry a throttled batch.
      VisibilityTimeout: 168
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn
        maxReceiveCount: 5

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Condition: HasQueue
    Properties:
      FifoQueue: !If [QueueIsFifo, true, !Ref AWS::NoValue]
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  QueueMapping:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasQueue
    Properties:
      FunctionName: !Ref KVFunction
      EventSourceArn: !GetAtt Queue.Arn
      BatchSize: 10
      # Reserved concurrency does not hold back the pollers, and each throttled delivery counts toward maxReceiveCount.
      ScalingConfig:
        MaximumConcurrency: !Ref QueueConcurrency
      FunctionResponseTypes: [ReportBatchItemFailures]

  Bus:
    Type: AWS::Events::EventBus
    Condition: HasBus
    Properties:
      Name: !Sub ${AWS::StackName}-bus

  CommandRule:
    Type: AWS::Events::Rule
    Condition: HasBus
    Properties:
      Description: Runs ringkv commands
      EventBusName: !Ref Bus
      # Change events share the bus. Their other detail-type keeps them from coming back in.
      EventPattern:
        detail-type: [ringkv Command]
      State: ENABLED
      Targets:
        - Id: command
          Arn: !GetAtt KVFunction.Arn
          DeadLetterConfig:
            Arn: !GetAtt FailureQueue.Arn

  CommandRulePermission:
    Type: AWS::Lambda::Permission
    Condition: HasBus
    Properties:
      FunctionName: !Ref KVFunction
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt CommandRule.Arn

  TopicSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasTopic
    # The topic may be busy already.
    DependsOn: [TopicPermission, FailureQueuePolicy, AsyncFailures]
    Properties:
      TopicArn: !Ref CommandTopicArn
      Protocol: lambda
      Endpoint: !GetAtt KVFunction.Arn
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt FailureQueue.Arn

  TopicPermission:
    Type: AWS::Lambda::Permission
    Condition: HasTopic
    Properties:
      FunctionName: !Ref KVFunction
      Action: lambda:InvokeFunction
      Principal: sns.amazonaws.com
      SourceArn: !Ref CommandTopicArn

  StreamMapping:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasStream
    Properties:
      FunctionName: !Ref KVFunction
      EventSourceArn: !Ref CommandStreamArn
      StartingPosition: TRIM_HORIZON
      BatchSize: 100
      FunctionResponseTypes: [ReportBatchItemFailures]
      # Unbounded, one malformed record would hold up its shard until it expires.
      MaximumRetryAttempts: 10
      DestinationConfig:
        OnFailure:
          Destination: !GetAtt FailureQueue.Arn

  # Apart from DeadLetterQueue, which may be FIFO and whose messages can be redriven as they are.
  FailureQueue:
    Type: AWS::SQS::Queue
    Condition: HasFailureQueue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  FailureQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: HasBusOrTopic
    Properties:
      Queues: [!Ref FailureQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - !If
            - HasBus
            - Effect: Allow
              Principal:
                Service: events.amazonaws.com
              Action: sqs:SendMessage
              Resource: !GetAtt FailureQueue.Arn
              Condition:
                ArnEquals:
                  aws:SourceArn: !GetAtt CommandRule.Arn
            - !Ref AWS::NoValue
          - !If
            - HasTopic
            - Effect: Allow
              Principal:
                Service: sns.amazonaws.com
              Action: sqs:SendMessage
              Resource: !GetAtt FailureQueue.Arn
              Condition:
                ArnEquals:
                  aws:SourceArn: !Ref CommandTopicArn
            - !Ref AWS::NoValue

  AsyncFailures:
    Type: AWS::Lambda::EventInvokeConfig
    Condition: HasFailureQueue
    Properties:
      FunctionName: !Ref KVFunction
      Qualifier: $LATEST
      MaximumRetryAttempts: 2
      DestinationConfig:
        OnFailure:
          Destination: !GetAtt FailureQueue.Arn

  ChangesFunction:
    Type: AWS::Serverless::Function
    Condition: PublishesChanges
    Metadata:
      BuildMethod: go1.x
    Properties:
      Description: Publishes ringkv's change events
      CodeUri: functions/changes
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures:
        - !Ref Architecture
      MemorySize: 128
      Role: !GetAtt ChangesRole.Arn
      Timeout: 30
      LoggingConfig:
        LogFormat: JSON
        LogGroup: !Ref ChangesLogGroup
        SystemLogLevel: !If [LogsAccess, INFO, WARN]
      Environment:
        Variables:
          KV_BUS: !Ref Bus
          AWS_ENDPOINT_URL: !Ref AWS::NoValue

  ChangesLogGroup:
    Type: AWS::Logs::LogGroup
    Condition: PublishesChanges
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  ChangesRole:
    Type: AWS::IAM::Role
    Condition: PublishesChanges
    Metadata:
      cfn-lint:
        config:
          ignore_checks: [W1031] # ChangeEventsHaveAStream sees to the ARN. The linter heeds this for a Sub, but not for a Ref.
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: changes
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt ChangesLogGroup.Arn
              - Effect: Allow
                Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator, dynamodb:ListStreams]
                Resource: !If [CreatesStorage, !GetAtt Table.StreamArn, !Sub "${ExistingTableStreamArn}"]
              - Effect: Allow
                Action: events:PutEvents
                Resource: !GetAtt Bus.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt FailureQueue.Arn

  ChangesMapping:
    Type: AWS::Lambda::EventSourceMapping
    Condition: PublishesChanges
    Metadata:
      cfn-lint:
        config:
          ignore_checks: [W1031] # ChangeEventsHaveAStream sees to the ARN. The linter heeds this for a Sub, but not for a Ref.
    Properties:
      FunctionName: !Ref ChangesFunction
      EventSourceArn: !If [CreatesStorage, !GetAtt Table.StreamArn, !Sub "${ExistingTableStreamArn}"]
      StartingPosition: TRIM_HORIZON
      BatchSize: 100
      FunctionResponseTypes: [ReportBatchItemFailures]
      # No record is malformed, so each is tried until it expires. ChangesLagAlarm tells long before.
      MaximumRetryAttempts: -1
      # Saves invocations for receipts, indexes and the like, which the function would skip.
      FilterCriteria:
        Filters:
          - Pattern: '{"dynamodb":{"Keys":{"pk":{"S":[{"prefix":"data#"}]}}}}'
      DestinationConfig:
        OnFailure:
          Destination: !GetAtt FailureQueue.Arn

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasQueue
    Properties:
      AlarmDescription: The dead-letter queue holds a command that failed. Read the message and the log, send a corrected command, and delete the message.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: !GetAtt DeadLetterQueue.QueueName
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasFailureQueue
    Properties:
      AlarmDescription: The failure queue holds an event that was given up on. Read the message and the log, send a corrected command, and delete the message.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: !GetAtt FailureQueue.QueueName
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  ChangesLagAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: PublishesChanges
    Properties:
      AlarmDescription: Change events are over five minutes behind. Read the log of ChangesFunction soon, because the stream keeps a change for only a day.
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions:
        - Name: FunctionName
          Value: !Ref ChangesFunction
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300000
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: ringkv gave a 5xx reply. The log has the cause.
      Namespace: ringkv
      MetricName: ServerErrors
      Dimensions:
        - Name: FunctionName
          Value: !Ref KVFunction
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An invocation failed, crashed or timed out. The log has the cause.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - Name: FunctionName
          Value: !Ref KVFunction
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda refused an invocation for lack of a free container. Raise MaxConcurrency, or the account's limit.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions:
        - Name: FunctionName
          Value: !Ref KVFunction
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  ReadThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UsesStorage
    Metadata:
      cfn-lint:
        config:
          ignore_checks: [W1030] # See KVRole.
    Properties:
      AlarmDescription: DynamoDB throttled a read. Look for one very busy key, or add nodes.
      Namespace: AWS/DynamoDB
      MetricName: ReadThrottleEvents
      Dimensions:
        - Name: TableName
          Value: !If [CreatesStorage, !Ref Table, !Ref ExistingTable]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  WriteThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: UsesStorage
    Metadata:
      cfn-lint:
        config:
          ignore_checks: [W1030] # See KVRole.
    Properties:
      AlarmDescription: DynamoDB throttled a write. Look for one very busy key, or add nodes.
      Namespace: AWS/DynamoDB
      MetricName: WriteThrottleEvents
      Dimensions:
        - Name: TableName
          Value: !If [CreatesStorage, !Ref Table, !Ref ExistingTable]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [NotifiesTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

Outputs:
  Url:
    Description: The base URL. Append a slash and a key.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/prod
  FunctionName:
    Description: The function, for direct invocation.
    Value: !Ref KVFunction
  FunctionUrl:
    Condition: HasFunctionUrl
    Description: The Function URL. Append a key.
    Value: !GetAtt KVUrl.FunctionUrl
  TableName:
    Condition: UsesStorage
    Description: The table. It outlives the stack.
    Value: !If [CreatesStorage, !Ref Table, !Ref ExistingTable]
  BucketName:
    Condition: UsesStorage
    Description: The bucket of large values. It outlives the stack.
    Value: !If [CreatesStorage, !Ref Bucket, !Ref ExistingBucket]
  QueueUrl:
    Condition: HasQueue
    Description: The queue for commands.
    Value: !Ref Queue
  DeadLetterQueueUrl:
    Condition: HasQueue
    Description: The queue's commands that kept failing.
    Value: !Ref DeadLetterQueue
  BusName:
    Condition: HasBus
    Description: The bus for commands and change events.
    Value: !Ref Bus
  FailureQueueUrl:
    Condition: HasFailureQueue
    Description: The invocations, deliveries and stream batches that were given up on.
    Value: !Ref FailureQueue
  ChangesFunctionName:
    Condition: PublishesChanges
    Description: The function that publishes change events.
    Value: !Ref ChangesFunction
