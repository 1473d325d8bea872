openapi: 3.0.3 # Code generated from core/op by make generate. DO NOT EDIT.
info:
  title: ringkv
  version: "1"
  description: >-
    A key-value store. Keys and values are any bytes. In JSON, bytes that are not UTF-8, or would not fit the reply once escaped, go in base64 under the field's name plus `64`. Expect new reply fields, new error codes and higher limits.
servers:
- url: ..
  description: Relative to this file, so that a stage or a base path is kept.
security: [{bearer: []}, {basic: []}, {}]
paths:
  /{key}:
    parameters: [{$ref: "#/components/parameters/Key"}]
    get:
      operationId: readKey
      tags: [keys]
      summary: Read a key
      parameters: &readParameters
      - $ref: "#/components/parameters/Raw"
      - $ref: "#/components/parameters/Revision"
      - {name: redirect, in: query, allowEmptyValue: true, description: "With `raw`, lets a Lambda answer 307 for a value above 4 MiB.", schema: {type: string}}
      - {name: urls, in: query, description: "Gives a value above 4 MiB as a `url`.", schema: {type: boolean}}
      - {name: Range, in: header, description: "With `raw`, one range of bytes.", schema: {type: string}}
      - {name: If-Range, in: header, description: "An ETag. If it is not the current one, Range is ignored.", schema: {type: string}}
      - $ref: "#/components/parameters/CacheControl"
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      responses: &readResponses
        "200":
          description: The value as JSON. With `raw`, the stored bytes under the stored type, as from `/_/raw/{key}`.
          headers: &entryHeaders
            ETag: {required: true, description: The version., schema: {type: string, pattern: '^".+"$'}}
            Last-Modified: {required: true, description: The time of the write., schema: {type: string}}
            Age: {description: "How old the answer may be, in seconds, where the request allowed an age.", schema: {type: integer, minimum: 0}}
            KV-Expires: {description: The expiry., schema: {$ref: "#/components/schemas/Time"}}
            KV-Meta: {description: The metadata as ASCII JSON., schema: {type: string, pattern: "^[ -~]+$"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/ValueReply"}}}
        "304": {description: The version is one that If-None-Match names.}
        "307": &redirect {description: "The value is above 4 MiB, and Location is a signed URL for it."}
        default: {$ref: "#/components/responses/Error"}
    head:
      operationId: headKey
      tags: [keys]
      summary: As GET, without the body
      responses: &headResponses
        default: {description: The status and headers of GET.}
    put:
      operationId: writeKey
      tags: [keys]
      summary: Store the body under a key
      parameters: &putParameters
      - $ref: "#/components/parameters/TTL"
      - $ref: "#/components/parameters/Expires"
      - $ref: "#/components/parameters/Meta"
      - $ref: "#/components/parameters/Fields"
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: &putBody
        description: The value, up to 4 MiB, or 1 GiB under `ringkv serve`. Any other Content-Type will do too, and is stored with it.
        content: {application/octet-stream: {schema: {$ref: "#/components/schemas/Bytes"}}}
      responses: &putResponses
        "200":
          description: The value is stored, and ETag has its version.
          content: {application/json: {schema: {$ref: "#/components/schemas/StoredReply"}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: mergeKey
      tags: [keys]
      summary: Change part of a JSON object
      parameters: &patchParameters
      - $ref: "#/components/parameters/TTL"
      - {name: upsert, in: query, description: "Starts a missing key as `{}`.", schema: {type: boolean}}
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: &patchBody
        required: true
        description: A JSON merge patch (RFC 7396).
        content: {application/merge-patch+json: {schema: {$ref: "#/components/schemas/JsonObject"}}}
      responses: &patchResponses
        "200":
          description: The value after the change, and ETag has its version.
          content: {application/json: {schema: {$ref: "#/components/schemas/MaybeValueReply"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteKey
      tags: [keys]
      summary: Delete a key, present or not
      parameters: &deleteParameters
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      responses: &deleteResponses
        "200":
          description: The key is now absent.
          content: {application/json: {schema: {$ref: "#/components/schemas/DeletedReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/b64/{key}:
    description: Names any key at all, also one that a gateway would damage or reserve.
    parameters:
    - {name: key, in: path, required: true, description: The key in base64url., schema: {type: string}}
    get: {operationId: readKeyEncoded, tags: [keys], summary: Read a key, parameters: *readParameters, responses: *readResponses}
    head: {operationId: headKeyEncoded, tags: [keys], summary: "As GET, without the body", responses: *headResponses}
    put: {operationId: writeKeyEncoded, tags: [keys], summary: Store the body under a key, parameters: *putParameters, requestBody: *putBody, responses: *putResponses}
    patch: {operationId: mergeKeyEncoded, tags: [keys], summary: Change part of a JSON object, parameters: *patchParameters, requestBody: *patchBody, responses: *patchResponses}
    delete: {operationId: deleteKeyEncoded, tags: [keys], summary: Delete a key, parameters: *deleteParameters, responses: *deleteResponses}
  /_/raw/{key}:
    description: The same as `/{key}?raw`, for clients that only append to a base URL.
    parameters: [{$ref: "#/components/parameters/Key"}]
    get:
      operationId: readKeyRaw
      tags: [keys]
      summary: Read a key's bytes
      parameters: *readParameters
      responses:
        "200": &rawValue
          description: The stored bytes, under the stored type if there is one.
          headers: *entryHeaders
          content: {application/octet-stream: {schema: {$ref: "#/components/schemas/Bytes"}}, "*/*": {schema: {$ref: "#/components/schemas/Bytes"}}}
        "206": &part
          description: The bytes that Range asks for.
          headers: {Content-Range: {required: true, description: Which bytes these are., schema: {type: string}}}
          content: {application/octet-stream: {schema: {$ref: "#/components/schemas/Bytes"}}, "*/*": {schema: {$ref: "#/components/schemas/Bytes"}}}
        "304": {description: The version is one that If-None-Match names.}
        "307": *redirect
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headKeyRaw, tags: [keys], summary: "As GET, without the body", responses: *headResponses}
    put: {operationId: writeKeyRaw, tags: [keys], summary: Store the body under a key, parameters: *putParameters, requestBody: *putBody, responses: *putResponses}
    patch:
      operationId: mergeKeyRaw
      tags: [keys]
      summary: Change part of a JSON object, and read its bytes
      parameters: *patchParameters
      requestBody: *patchBody
      responses:
        "200": *rawValue
        default: {$ref: "#/components/responses/Error"}
    delete: {operationId: deleteKeyRaw, tags: [keys], summary: Delete a key, parameters: *deleteParameters, responses: *deleteResponses}
  /:
    get:
      operationId: listKeys
      tags: [keys]
      summary: List entries, under an ETag for polling
      description: The query parameters are the fields of `/_/list`.
      parameters:
      - in: query
        name: prefix
        schema:
          type: string
          description: '`prefix` selects the keys that start with it. `start` and `end` narrow that range.'
      - {in: query, name: prefix64, schema: {$ref: '#/components/schemas/Base64'}}
      - in: query
        name: start
        schema:
          type: string
          description: '`start` is the lowest key of the range, and is included, in either direction.'
      - {in: query, name: start64, schema: {$ref: '#/components/schemas/Base64'}}
      - in: query
        name: end
        schema:
          type: string
          description: '`end` is the first key above the range, and is not included, in either direction.'
      - {in: query, name: end64, schema: {$ref: '#/components/schemas/Base64'}}
      - in: query
        name: reverse
        schema: {type: boolean, description: '`reverse` lists in descending order.'}
      - in: query
        name: limit
        schema:
          allOf: [{$ref: '#/components/schemas/Limit'}]
          description: '`limit` is the most entries on a page, 100 by default.'
      - in: query
        name: cursor
        schema:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` is the previous page''s.'
      - in: query
        name: values
        schema: {type: boolean, description: '`values` asks for the entries'' values.'}
      - in: query
        name: delimiter
        schema:
          type: string
          description: '`delimiter`, if set, groups the keys that hold it after the prefix into folders. A folder is named up to and including the delimiter, and appears once among the prefixes. Its keys are skipped without being read.'
      - {in: query, name: delimiter64, schema: {$ref: '#/components/schemas/Base64'}}
      - in: query
        name: urls
        schema:
          type: boolean
          description: '`urls`, with `values`, gives each value above 4 MiB as a url. Without it, such a value gets large_value.'
      - $ref: "#/components/parameters/CacheControl"
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: A page, as from `/_/list`.
          headers:
            ETag: {required: true, description: Changes whenever the page does., schema: {type: string, pattern: '^".+"$'}}
          content: {application/json: {schema: {$ref: "#/components/schemas/PageReply"}}}
        "304": {description: The page is one that If-None-Match names.}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headKeys, tags: [keys], summary: "As GET, without the body", responses: *headResponses}
  /_/terraform/state/{key}:
    description: The `address` of the `http` backend of Terraform and OpenTofu. The state is the ordinary key, which may not end in `.lock`. A token's `default_ttl` does not apply.
    parameters: [{$ref: "#/components/parameters/Key"}]
    get:
      operationId: readState
      tags: [terraform]
      summary: Read a state
      responses:
        "200":
          description: The stored bytes, under the stored type if there is one.
          content: {application/octet-stream: {schema: {$ref: "#/components/schemas/Bytes"}}, "*/*": {schema: {$ref: "#/components/schemas/Bytes"}}}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headState, tags: [terraform], summary: "As GET, without the body", responses: *headResponses}
    post:
      operationId: writeState
      tags: [terraform]
      summary: Write a state, if the lock allows it
      parameters: &stateParameters
      - {name: ID, in: query, description: "The ID of the lock, which must be held. Without it there must be no lock.", schema: {type: string}}
      - {name: Content-MD5, in: header, description: "The body's MD5 in base64, which is checked. A mismatch gets 400.", schema: {type: string}}
      requestBody: *putBody
      responses: &stateResponses
        "200":
          description: The state is stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/StoredReply"}}}
        default: {$ref: "#/components/responses/Error"}
    put: {operationId: putState, tags: [terraform], summary: As POST, parameters: *stateParameters, requestBody: *putBody, responses: *stateResponses}
    delete: {operationId: deleteState, tags: [terraform], summary: "Delete a state, unless it is locked", responses: *deleteResponses}
  /_/terraform/lock/{key}:
    description: The backend's `lock_address` and `unlock_address`. The lock is the key plus `.lock`. `ringkv serve` also takes LOCK and UNLOCK.
    parameters: [{$ref: "#/components/parameters/Key"}]
    post:
      operationId: lockState
      tags: [terraform]
      summary: Lock a state
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/StateLock"}}}}
      responses: &lockResponses
        "200":
          description: The lock is now as asked, or already was. The key is the lock's.
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyedReply"}}}
        "423":
          description: Another holds the lock. This is what it sent.
          content: {application/json: {schema: {$ref: "#/components/schemas/StateLock"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unlockState
      tags: [terraform]
      summary: Unlock a state
      requestBody: {description: "Without one, any holder's lock is removed.", content: {application/json: {schema: {$ref: "#/components/schemas/StateLock"}}}}
      responses: *lockResponses
  /_/object:
    description: Where the signed URLs of `ringkv serve` on disk lead. Use them as they are given.
    parameters: [{name: permit, in: query, required: true, schema: {type: string}}]
    get:
      operationId: readObject
      tags: [keys]
      summary: Download a large value
      security: []
      responses:
        "200": {description: The value., content: {application/octet-stream: {schema: {$ref: "#/components/schemas/Bytes"}}, "*/*": {schema: {$ref: "#/components/schemas/Bytes"}}}}
        "206": *part
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: writeObject
      tags: [keys]
      summary: Send an upload's bytes
      security: []
      requestBody: {required: true, content: {application/octet-stream: {schema: {$ref: "#/components/schemas/Bytes"}}}}
      responses:
        "200": {description: "The bytes have come, and a put can commit them."}
        default: {$ref: "#/components/responses/Error"}
  /_/health:
    get:
      operationId: readHealth
      tags: [server]
      summary: Say that the server is up
      description: It stays 200 during an outage of the store, and is 500 if the store's format is too new.
      security: []
      responses:
        "200":
          description: The server is up.
          content: {application/json: {schema: {$ref: "#/components/schemas/HealthReply"}}}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headHealth, tags: [server], summary: "As GET, without the body", security: [], responses: *headResponses}
  /_/metrics:
    get:
      operationId: readMetrics
      tags: [server]
      summary: Show the metrics of `ringkv serve`, to a token with no prefix
      responses:
        "200": {description: Prometheus text., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headMetrics, tags: [server], summary: "As GET, without the body", responses: *headResponses}
  /_/snapshot:
    get:
      operationId: readSnapshot
      tags: [server]
      summary: Copy the folder of `ringkv serve` on `disk`, as of one moment (admin)
      description: Other fronts and engines answer 404. While one runs, another gets 503.
      responses:
        "200": {description: "A file of type application/x-tar. Unpacked, it is a KV_DIR."}
        default: {$ref: "#/components/responses/Error"}
  /_/openapi.yaml:
    get:
      operationId: readDescription
      tags: [server]
      summary: This file
      security: []
      responses:
        "200": {description: "The description of the API, in YAML."}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headDescription, tags: [server], summary: "As GET, without the body", security: [], responses: *headResponses}
  /_/ui:
    get:
      operationId: readConsoleLink
      tags: [server]
      summary: Lead to the console
      security: []
      responses:
        "308":
          description: The console is at `/_/ui/`.
          headers:
            Location: {required: true, description: "Relative, so that a stage or a base path is kept.", schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headConsoleLink, tags: [server], summary: "As GET, without the body", security: [], responses: *headResponses}
  /_/ui/:
    get:
      operationId: readConsole
      tags: [server]
      summary: The console, for a browser
      security: []
      responses:
        "200": &consoleFile
          description: The page, or one of its scripts or styles.
          headers:
            Content-Security-Policy: {required: true, description: Allows nothing from another origin., schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headConsole, tags: [server], summary: "As GET, without the body", security: [], responses: *headResponses}
  /_/ui/{file}:
    parameters:
    - {name: file, in: path, required: true, description: The names may change with any release., schema: {type: string}}
    get:
      operationId: readConsoleFile
      tags: [server]
      summary: A file of the console
      security: []
      responses:
        "200": *consoleFile
        default: {$ref: "#/components/responses/Error"}
    head: {operationId: headConsoleFile, tags: [server], summary: "As GET, without the body", security: [], responses: *headResponses}
  /_/get:
    post:
      operationId: getEntry
      tags: [entries]
      summary: Reads a key's entry
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/GetRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/EntryReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/put:
    post:
      operationId: putEntry
      tags: [entries]
      summary: Stores a value, with a new version
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/PutRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/StoredReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/delete:
    post:
      operationId: deleteEntry
      tags: [entries]
      summary: Removes a key, whether or not it exists
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/DeleteRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/DeletedReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/upload:
    post:
      operationId: beginUpload
      tags: [entries]
      summary: Begins a put of a large value, which is one above 4 MiB
      description: Its bytes then go by PUT to a signed URL, and a put with the upload's id commits them. At the limit of unfinished uploads, a new one replaces the oldest if that is over an hour old. Otherwise it gets rate_limited.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/UploadRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/UploadTargetReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/incr:
    post:
      operationId: incrEntry
      tags: [entries]
      summary: 'Adds to a count: a 64-bit integer in plain decimal, which starts from 0'
      description: Any other value, even 007, gets not_a_number. A key that exists keeps its expiry, type and meta.
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/IncrRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/CounterReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/touch:
    post:
      operationId: touchEntry
      tags: [entries]
      summary: Changes a live key's expiry, and nothing else
      description: Its version and the time of its write stay. A missing key gets not_found, or condition_failed if the request has a condition.
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/TouchRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/SummaryReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/patch:
    post:
      operationId: patchEntry
      tags: [entries]
      summary: Changes part of a value that is a JSON object, atomically
      description: Any other value gets not_an_object. The key keeps its type and meta. Fields that do not change keep their order, digits and white space, and new fields go last.
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/PatchRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/SummaryReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/check:
    post:
      operationId: checkEntry
      tags: [entries]
      summary: Demands a condition of a key and changes nothing
      description: It is for use in a txn.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/CheckRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/KeyedReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/txn:
    post:
      operationId: runTxn
      tags: [entries]
      summary: Runs its members in order, all or none, as if alone
      description: Each member sees the earlier ones. If the reply would be too large, it gets too_large and nothing is written. Its size is limited, and keys under an index or a journal count more. The manual's page of limits has the rule.
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/GroupRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/ResultsReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/batch:
    post:
      operationId: runBatch
      tags: [entries]
      summary: Runs its members independently, in order per key
      description: A malformed or oversized member refuses the whole request, and nothing runs. A member whose result does not fit the reply gets too_large. A member gets unavailable if time runs out before it starts, or if an earlier member on its key has failed with a 5xx, so that both can be sent again in order.
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/GroupRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/OutcomesReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/list:
    post:
      operationId: listEntries
      tags: [entries]
      summary: Returns entries in byte order of their keys
      description: 'A listing is not a snapshot: it shows, once and in order, every key that exists throughout it.'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/ListRequest'}}}
        required: false
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/PageReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/count:
    post:
      operationId: countEntries
      tags: [entries]
      summary: Adds up the live keys of a range, and reads every one
      description: It stops after 1,000 folders, after 10 seconds, or near the function's deadline, and then returns a cursor.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/CountRequest'}}}
        required: false
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/CountReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/purge:
    post:
      operationId: purgeEntries
      tags: [entries]
      summary: Deletes the keys under a prefix, or all keys
      description: It is not atomic, so a key that is written meanwhile may stay.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/PurgeRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/PurgedReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/query:
    post:
      operationId: queryIndex
      tags: [indexes]
      summary: 'Returns records in the order of an index''s field: false, true, numbers, strings'
      description: With no bounds it walks the whole index.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/QueryRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/MatchesReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/index.create:
    post:
      operationId: createIndex
      tags: [indexes]
      summary: Declares an index, which maintenance then builds (admin)
      description: The same definition again succeeds, and builds a failed index anew. Another definition under the same name gets exists. After an index with `each` has failed or been dropped, creating it again gets too_large until maintenance has removed the old one.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/IndexDefinition'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/IndexReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/index.list:
    post:
      operationId: listIndexes
      tags: [indexes]
      summary: Lists the indexes, in the order of their creation (admin)
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/IndexesReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/index.drop:
    post:
      operationId: dropIndex
      tags: [indexes]
      summary: Removes an index, and returns it as it was (admin)
      description: Until maintenance takes it out of use, writes may still pay for it, and it counts toward the limit of a txn.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Named'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/IndexReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/history:
    post:
      operationId: readHistory
      tags: [journals]
      summary: Returns a journal's changes, newest first
      description: It looks for up to 10 seconds before it returns an empty page with a cursor.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/HistoryRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/HistoryReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/changes:
    post:
      operationId: readChanges
      tags: [journals]
      summary: Returns a journal's changes, oldest first
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/ChangesRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/ChangesReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/revert:
    post:
      operationId: revertChanges
      tags: [journals]
      summary: Puts keys back as they were at a point in a journal
      description: Each key that has changed since gets the value, type, meta and expiry that it had then. It is deleted if it did not exist then, or if that expiry has passed. It is not atomic, and must not be sent again after an unknown outcome. Under a unique index, it restores keys in an order that frees each value before it is needed. Keys that have swapped values must fit one commit, which holds 9 keys under one index. With `prefix` it skips Terraform's locks, and does not list them. A lock is a key that ends in ".lock", whose value is a JSON object with a string "ID".
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/RevertRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/RevertedReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/journal.create:
    post:
      operationId: createJournal
      tags: [journals]
      summary: Starts recording every change of the keys under a prefix (admin)
      description: The same definition again succeeds. Another definition under the same name, or a prefix that overlaps another journal's, gets exists.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/JournalDefinition'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/JournalReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/journal.list:
    post:
      operationId: listJournals
      tags: [journals]
      summary: Lists the journals (admin)
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/JournalsReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/journal.drop:
    post:
      operationId: dropJournal
      tags: [journals]
      summary: Removes a journal and all its changes, and returns it as it was (admin)
      description: On DynamoDB the recording stops after one or two minutes. Maintenance removes the changes afterwards.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Named'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/JournalReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/journal.erase:
    post:
      operationId: eraseHistory
      tags: [journals]
      summary: Removes the values, types and metas from a key's changes, which stay (admin)
      description: 'It is for a leaked secret: replace the value first.'
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/KeyedCursor'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/KeyedCursorReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/token.create:
    post:
      operationId: createToken
      tags: [tokens]
      summary: Makes a token, and shows its secret this once (admin)
      description: The store keeps only the secret's SHA-256, and the token works at once.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/TokenRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/NewTokenReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/token.list:
    post:
      operationId: listTokens
      tags: [tokens]
      summary: Lists the tokens, without their secrets (admin)
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/TokensReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/token.rotate:
    post:
      operationId: rotateToken
      tags: [tokens]
      summary: Gives a token a new secret (admin)
      description: Its name, grants, expiry and idempotency keys stay.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/RotateRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/NewTokenReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/token.revoke:
    post:
      operationId: revokeToken
      tags: [tokens]
      summary: Ends a token, everywhere within 10 s (admin)
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Named'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/NamedReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/whoami:
    post:
      operationId: whoami
      tags: [tokens]
      summary: Describes the caller's own token
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/CallerReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/token.mint:
    post:
      operationId: mintToken
      tags: [tokens]
      summary: Makes a short-lived token with some of the caller's rights
      description: The caller's token or trust rule must have mint, and asking for more than the caller has gets forbidden. The new token inherits the caller's default_ttl. It cannot mint, and token.list does not show it.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/TokenMintRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/MintedTokenReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/token.end:
    post:
      operationId: endToken
      tags: [tokens]
      summary: Ends minted tokens, everywhere within 10 s
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/TokenEndRequest'}}}
        required: false
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/IdentityReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/trust.create:
    post:
      operationId: createTrust
      tags: [tokens]
      summary: Makes a rule that lets in the JWTs of an issuer, or requests with no token (admin)
      description: The same rule again succeeds.
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/TrustCreateRequest'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/TrustRuleReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/trust.list:
    post:
      operationId: listTrustRules
      tags: [tokens]
      summary: Lists the rules (admin)
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/TrustRulesReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/trust.drop:
    post:
      operationId: dropTrust
      tags: [tokens]
      summary: Ends a rule and the tokens that were minted under it, everywhere within 10 s (admin)
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Named'}}}
        required: true
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/TrustRuleReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/ring:
    post:
      operationId: showRing
      tags: [server]
      summary: Describes the nodes
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/RingRequest'}}}
        required: false
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/RingReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
  /_/maintain:
    post:
      operationId: maintain
      tags: [server]
      summary: Does one bounded slice of pending work (admin)
      description: If three calls in a row make no progress, it fails and says why.
      responses:
        '200':
          content: {application/json: {schema: {$ref: '#/components/schemas/MaintenanceReply'}}}
          description: It succeeded.
        default: {$ref: '#/components/responses/Error'}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic, description: Any user name; the token is the password.}
  parameters:
    Key: {name: key, in: path, required: true, description: "1 to 512 bytes, percent-decoded once. May hold `/`.", schema: {type: string}}
    Raw: {name: raw, in: query, allowEmptyValue: true, description: Reply with the stored bytes under the stored type., schema: {type: string}}
    Revision: {name: revision, in: query, description: "Read the entry as it was just after this revision of its journal.", schema: {$ref: "#/components/schemas/Revision"}}
    TTL: {name: ttl, in: query, description: "Seconds, a duration such as `15m` or `7d`, `never` or `keep`.", schema: {type: string}}
    Expires: {name: expires, in: query, schema: {$ref: "#/components/schemas/Time"}}
    Fields: {name: KV-Fields, in: header, description: "The JSON of the whole put with an empty value, in base64url. It replaces ttl, expires, Content-Type, KV-Meta and the conditions, so the body can go as application/octet-stream and be stored under another type.", schema: {type: string}}
    Meta: {name: KV-Meta, in: header, description: A JSON object of up to 1 KiB., schema: {type: string}}
    CacheControl: {name: Cache-Control, in: header, description: "`max-age=N` allows an answer up to N seconds old.", schema: {type: string}}
    IfMatch: {name: If-Match, in: header, description: "ETags, or `*` for any version.", schema: {type: string}}
    IfNoneMatch: {name: If-None-Match, in: header, description: "ETags or `*`. A write takes only `*`.", schema: {type: string}}
    IdempotencyKey: {name: Idempotency-Key, in: header, description: The field `idempotency_key`., schema: {$ref: "#/components/schemas/IdempotencyKey"}}
  responses:
    Error:
      description: The request failed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Time: {type: string, format: date-time, description: A time in RFC 3339.}
    Bytes: {type: string, format: binary}
    Base64: {type: string, pattern: "^[A-Za-z0-9+/_-]*={0,2}$", description: "Input takes either alphabet, padded or not."}
    Version: {type: string, minLength: 1, description: "An opaque string, which is never used again."}
    Name: {type: string, pattern: "^[A-Za-z0-9._:-]{1,64}$", description: "1 to 64 of `A-Z a-z 0-9 . _ : -`."}
    Limit: {type: integer, minimum: 1, maximum: 1000, description: A whole number from 1 to 1000.}
    Cursor: {type: string, description: "An opaque string. A reply has one unless it reached the end; send it back with the same fields. One that is damaged, or from another operation or direction, gets 400."}
    Revision: {type: integer, format: int64, minimum: 0, description: A whole number that rises by one with each commit under a journal.}
    JsonObject: {type: object, additionalProperties: {}, description: Any JSON object.}
    JsonValue:
      description: A string, or any other JSON but null, which is stored as its text with its digits unchanged.
      oneOf: [{type: string}, {type: number}, {type: boolean}, {type: array, items: {}}, {$ref: "#/components/schemas/JsonObject"}]
    Duration:
      description: Seconds, or a duration such as `15m` or `7d`.
      oneOf: [{type: number}, {type: string}]
    TTL:
      description: Seconds above zero, a duration such as `15m` or `7d`, or `never`. A put or patch also takes `keep`.
      oneOf: [{type: number}, {type: string}]
    Condition:
      description: "`absent`, `present`, a version or a list of versions."
      oneOf: [{type: string}, {type: array, items: {$ref: "#/components/schemas/Version"}}]
    Moment:
      description: A revision, or a time in RFC 3339 for the last revision at or before it.
      oneOf: [{$ref: "#/components/schemas/Revision"}, {type: string}]
    IdempotencyKey:
      type: string
      minLength: 1
      maxLength: 256
      description: >-
        Makes the write apply once. A repeat within 24 hours gets the first answer, also a 404, 409 or 412, less any value above 1 KiB. The same key with another request gets 422. Keys are separate for each identity.
    Additions:
      description: An object of dotted paths, each with a 64-bit integer to add. A missing field counts from 0.
      type: object
      additionalProperties: {type: integer, format: int64}
    Access: {type: string, enum: [read, write, admin], description: "`read`, `write` or `admin`. Each includes the one before."}
    Claims:
      description: Top-level claims of a JWT, each with the string that it must equal, or a list of which it must equal one. A claim that is an array matches by any element.
      type: object
      additionalProperties:
        oneOf: [{type: string}, {type: array, minItems: 1, items: {type: string}}]
    FieldPath: {type: string, minLength: 1, maxLength: 256, description: A dotted path into the JSON value.}
    FieldList: {type: array, minItems: 2, maxItems: 4, items: {$ref: "#/components/schemas/FieldPath"}, description: A list of two to four dotted paths.}
    Bound:
      description: A field's value, of up to 256 bytes. The order is false, true, numbers, strings.
      oneOf: [{type: boolean}, {type: number}, {type: string}]
    Equals:
      description: A field's value, or a list of up to four.
      oneOf: [{$ref: "#/components/schemas/Bound"}, {type: array, maxItems: 4, items: {$ref: "#/components/schemas/Bound"}}]
    Outcome:
      description: A batch member's Result under `data`, or its Error.
      oneOf: [{$ref: "#/components/schemas/ResultReply"}, {$ref: "#/components/schemas/Error"}]
    MaybeValue:
      description: A value above 1 KiB is left out of a repeated answer.
      allOf:
      - $ref: "#/components/schemas/Keyed"
      - {type: object, properties: {value: {type: string}, value64: {$ref: "#/components/schemas/Base64"}}}
    Value:
      allOf:
      - $ref: "#/components/schemas/MaybeValue"
      - oneOf:
        - {type: object, required: [value], properties: {value: {type: string}}}
        - {type: object, required: [value64], properties: {value64: {$ref: "#/components/schemas/Base64"}}}
        - {type: object, required: [url], properties: {url: {type: string}}}
    StateLock:
      description: Terraform's account of who holds a lock. Only `ID` is compared, and the rest is kept as it is.
      type: object
      required: [ID]
      properties: {ID: {type: string, minLength: 1}}
      additionalProperties: true
    ResultReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Result"}}}
    MaybeValueReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/MaybeValue"}}}
    ValueReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Value"}}}
    Arc:
      properties: {end: {type: integer, format: int64}, node: {type: string}}
      type: object
      required: [end, node]
      description: The positions after the previous arc's end, up to and including its own.
    Caller:
      properties:
        name:
          type: string
          description: '`name` is the identity. It is "(admin)" for the admin token, and NAME/SUBJECT for a minted token or a JWT.'
        access: {$ref: '#/components/schemas/Access'}
        prefix: {type: string}
        prefix64: {$ref: '#/components/schemas/Base64'}
        grants:
          items: {$ref: '#/components/schemas/Grant'}
          type: array
          description: '`grants` are all its rights, and `access` the highest among them. `prefix` is that of a lone grant.'
        mint:
          type: number
          description: '`mint` is the longest life that it may give a minted token. JSON has it in seconds.'
        rate:
          type: integer
          description: '`rate` is how many writes it may make in a minute.'
        default_ttl:
          type: number
          description: '`default_ttl` is for the token''s writes that set no expiry. JSON has it in seconds.'
        expires: {$ref: '#/components/schemas/Time'}
        grace_until:
          allOf: [{$ref: '#/components/schemas/Time'}]
          description: '`grace_until` is when the secret from before a rotation stops working. It is set only until then.'
      type: object
      required: [name, access]
      description: Describes a token.
    CallerReply:
      properties: {data: {$ref: '#/components/schemas/Caller'}}
      type: object
      required: [data]
    Change:
      allOf:
      - properties:
          revision: {$ref: '#/components/schemas/Revision'}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          kind:
            type: string
            enum: [put, touch, delete]
            description: '`kind` is put for any new value.'
          by:
            type: string
            description: '`by` is the author''s identity. Without a token it is (local), (invoke), (sqs), (sns), (eventbridge) or (kinesis).'
          at:
            allOf: [{$ref: '#/components/schemas/Time'}]
            description: '`at` is the time, which never goes back from one revision to the next.'
          entry:
            allOf: [{$ref: '#/components/schemas/Summary'}]
            description: '`entry` and `previous` are the key''s entries after and before, where it had one. They have values only if the request asked for them, and only up to 32 KiB.'
          previous: {$ref: '#/components/schemas/Summary'}
          erased:
            type: boolean
            description: '`erased` is set if their values, types and metas have been erased.'
        type: object
        required: [revision, kind, by, at]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What one revision did to one key. A key has at most one change in a revision.
    Changes:
      properties:
        changes: {items: {$ref: '#/components/schemas/Change'}, type: array}
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` asks for what comes after `revision`, which is how far the journal has been read.'
        revision: {$ref: '#/components/schemas/Revision'}
        more: {type: boolean, description: '`more` is set if later revisions are ready.'}
      type: object
      required: [changes, cursor, revision]
    ChangesReply:
      properties: {data: {$ref: '#/components/schemas/Changes'}}
      type: object
      required: [data]
    ChangesRequest:
      allOf:
      - properties:
          key:
            type: string
            description: '`key` or `prefix`, but not both, must be set, and lie inside one journal.'
          key64: {$ref: '#/components/schemas/Base64'}
          prefix: {type: string}
          prefix64: {$ref: '#/components/schemas/Base64'}
          cursor:
            allOf: [{$ref: '#/components/schemas/Cursor'}]
            description: '`cursor` and `after` exclude each other. With neither it starts from now.'
          after:
            allOf: [{$ref: '#/components/schemas/Moment'}]
            description: '`after` is the point to start after. A time before the journal began means its beginning.'
          limit:
            allOf: [{$ref: '#/components/schemas/Limit'}]
            description: '`limit` is 100 by default. A page holds whole revisions, so it may have more changes, or none.'
          values: {type: boolean, description: '`values` asks for the values of up to 32 KiB.'}
          wait:
            allOf: [{$ref: '#/components/schemas/Duration'}]
            description: '`wait` is how long a server may hold an empty reply until there is a change. A Lambda ignores it.'
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
    CheckMember:
      allOf:
      - properties:
          op: {type: string, enum: [check]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          if: {$ref: '#/components/schemas/Condition'}
        type: object
        required: [op, if]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    CheckRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          if: {$ref: '#/components/schemas/Condition'}
        type: object
        required: [if]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    Code:
      type: string
      pattern: ^[a-z_]+$
      description: invalid (400), unauthorized (401), forbidden (403), not_found (404), method_not_allowed (405), duplicate (409), exists (409), index_not_ready (409), journal_not_ready (409), not_a_number (409), not_an_object (409), out_of_range (409), gone (410), condition_failed (412), large_value (413), too_large (413), range_not_satisfiable (416), idempotency_mismatch (422), locked (423), rate_limited (429), throttled (429), internal (500), unavailable (503), outcome_unknown (504), store_full (507).
    Count:
      properties:
        keys: {type: integer, format: int64}
        bytes:
          type: integer
          format: int64
          description: '`bytes` is the size of the values.'
        groups:
          items: {$ref: '#/components/schemas/Group'}
          type: array
          description: '`groups` is there only with a delimiter. A key that lies in no folder is in none.'
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` is set if these are the figures of a part. The parts add up, and a folder can be in several.'
      type: object
      required: [keys, bytes]
    CountReply:
      properties: {data: {$ref: '#/components/schemas/Count'}}
      type: object
      required: [data]
    CountRequest:
      properties:
        prefix:
          type: string
          description: '`prefix`, `start`, `end` and `delimiter` are as in a listing.'
        prefix64: {$ref: '#/components/schemas/Base64'}
        start: {type: string}
        start64: {$ref: '#/components/schemas/Base64'}
        end: {type: string}
        end64: {$ref: '#/components/schemas/Base64'}
        delimiter: {type: string}
        delimiter64: {$ref: '#/components/schemas/Base64'}
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` is the previous reply''s.'
      type: object
    Counter:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          value:
            type: string
            description: '`value` is left out of a listing or a change that did not ask for values, above 32 KiB out of a change, and above 1 KiB out of an error and of a repeated answer.'
          value64: {$ref: '#/components/schemas/Base64'}
          count:
            type: integer
            format: int64
            description: '`count` is the value as a number, after an incr.'
          version: {$ref: '#/components/schemas/Version'}
          size: {type: integer, description: '`size` is the value''s length in bytes.'}
          modified: {$ref: '#/components/schemas/Time'}
          expires: {$ref: '#/components/schemas/Time'}
          type: {type: string}
          meta: {$ref: '#/components/schemas/JsonObject'}
        type: object
        required: [count, version, size, modified]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      - oneOf:
        - {properties: {value: {type: string}}, type: object, required: [value]}
        - properties: {value64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [value64]
      description: What a reply tells of one key.
    CounterReply:
      properties: {data: {$ref: '#/components/schemas/Counter'}}
      type: object
      required: [data]
    DeleteMember:
      allOf:
      - properties:
          op: {type: string, enum: [delete]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          if: {$ref: '#/components/schemas/Condition'}
        type: object
        required: [op]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    DeleteRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          if: {$ref: '#/components/schemas/Condition'}
          idempotency_key: {$ref: '#/components/schemas/IdempotencyKey'}
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    Deleted:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          deleted: {type: boolean}
        type: object
        required: [deleted]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What a reply tells of one key.
    DeletedReply:
      properties: {data: {$ref: '#/components/schemas/Deleted'}}
      type: object
      required: [data]
    Entry:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          value:
            type: string
            description: '`value` is left out of a listing or a change that did not ask for values, above 32 KiB out of a change, and above 1 KiB out of an error and of a repeated answer.'
          value64: {$ref: '#/components/schemas/Base64'}
          url:
            type: string
            description: '`url` stands in for a value above 4 MiB, if the request has urls. Fetch it with no token, within 5 minutes. One that starts with a slash is under the store''s own `url`.'
          version: {$ref: '#/components/schemas/Version'}
          size: {type: integer, description: '`size` is the value''s length in bytes.'}
          modified: {$ref: '#/components/schemas/Time'}
          expires: {$ref: '#/components/schemas/Time'}
          type: {type: string}
          meta: {$ref: '#/components/schemas/JsonObject'}
        type: object
        required: [version, size, modified]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What a reply tells of one key.
    EntryReply:
      properties: {data: {$ref: '#/components/schemas/Entry'}}
      type: object
      required: [data]
    Error:
      properties:
        error:
          type: string
          minLength: 1
          description: '`error` gives the cause, and the fix where there is one.'
        code: {$ref: '#/components/schemas/Code'}
        member:
          type: integer
          description: '`member` is the place, from 0, of the member of ops at fault.'
        index:
          type: string
          description: '`index` names the unique index behind "duplicate".'
        current:
          allOf: [{$ref: '#/components/schemas/Summary'}]
          description: '`current` is the key''s entry, if it has one, behind "condition_failed" and behind an incr''s or a patch''s refusal of its value. A value above 1 KiB is left out. In a txn it is the stored entry, and not what earlier members would have written. A batch leaves it out if the reply has no room.'
        retry_after:
          type: integer
          description: '`retry_after` is the seconds until a rate begins anew, behind "rate_limited".'
      type: object
      required: [error, code]
      description: An operation's refusal or failure.
    GetMember:
      allOf:
      - properties:
          op: {type: string, enum: [get]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          urls:
            type: boolean
            description: '`urls` gives a value above 4 MiB as a url. Without it, such a value gets large_value.'
        type: object
        required: [op]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    GetRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          revision:
            allOf: [{$ref: '#/components/schemas/Revision'}]
            description: '`revision` asks a journal for the entry as it was just after that revision, at any size. If there was none, or its expiry has passed, the answer is not_found. A member of a txn or batch cannot have it.'
          urls:
            type: boolean
            description: '`urls` gives a value above 4 MiB as a url. Without it, such a value gets large_value.'
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    Grant:
      allOf:
      - properties:
          prefix:
            type: string
            description: '`prefix` is "" for every key. In a trust rule it is a pattern, which the caller''s claims fill.'
          prefix64: {$ref: '#/components/schemas/Base64'}
          access:
            allOf: [{$ref: '#/components/schemas/Access'}]
            description: '`access` is read or write. With read it allows get, check, list, count and query. With write it also allows put, delete, incr, touch, patch and the purge of a prefix.'
          history:
            type: boolean
            description: '`history` also allows history, changes and a get with a revision, and with write, revert.'
          max_size:
            type: integer
            format: int64
            description: '`max_size` is the most bytes that any operation may store in a value, 4 MiB by default. A larger value gets too_large. Only a grant with write access can have it.'
        type: object
        required: [access]
      - oneOf:
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
      description: The right to the keys that start with a prefix.
    Group:
      allOf:
      - properties:
          prefix: {type: string}
          prefix64: {$ref: '#/components/schemas/Base64'}
          keys: {type: integer, format: int64}
          bytes: {type: integer, format: int64}
        type: object
        required: [keys, bytes]
      - oneOf:
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
      description: The totals of one folder.
    GroupRequest:
      properties:
        ops: {items: {$ref: '#/components/schemas/Member'}, type: array, maxItems: 1000}
        idempotency_key: {$ref: '#/components/schemas/IdempotencyKey'}
      type: object
      required: [ops]
    Health:
      properties:
        status: {type: string}
        store:
          type: string
          description: '`store` is the engine''s name: memory, disk or dynamodb.'
        version: {type: string}
        warning:
          type: string
          description: '`warning` is set where each container has data of its own.'
      type: object
      required: [status, store, version]
    HealthReply:
      properties: {data: {$ref: '#/components/schemas/Health'}}
      type: object
      required: [data]
    History:
      properties:
        changes: {items: {$ref: '#/components/schemas/Change'}, type: array}
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` asks for the next page. The page with the oldest kept change has none.'
      type: object
      required: [changes]
    HistoryReply:
      properties: {data: {$ref: '#/components/schemas/History'}}
      type: object
      required: [data]
    HistoryRequest:
      allOf:
      - properties:
          key:
            type: string
            description: '`key` or `prefix`, but not both, must be set, and lie inside one journal.'
          key64: {$ref: '#/components/schemas/Base64'}
          prefix: {type: string}
          prefix64: {$ref: '#/components/schemas/Base64'}
          limit:
            allOf: [{$ref: '#/components/schemas/Limit'}]
            description: '`limit` is 100 by default. A page holds whole revisions, so it may have more changes, or none.'
          cursor: {$ref: '#/components/schemas/Cursor'}
          values: {type: boolean, description: '`values` asks for the values of up to 32 KiB.'}
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
    Identity:
      properties:
        name:
          type: string
          description: '`name` is the identity. It is "(admin)" for the admin token, and NAME/SUBJECT for a minted token or a JWT.'
      type: object
      required: [name]
      description: Describes a token.
    IdentityReply:
      properties: {data: {$ref: '#/components/schemas/Identity'}}
      type: object
      required: [data]
    IncrMember:
      allOf:
      - properties:
          op: {type: string, enum: [incr]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          by:
            type: integer
            format: int64
            description: '`by` is what to add, 1 by default. It may be negative.'
          min:
            type: integer
            format: int64
            description: '`min` is the lowest result that is allowed. A lower one gets out_of_range, and changes nothing.'
          max:
            type: integer
            format: int64
            description: '`max` is the highest result that is allowed. A higher one, or an overflow, gets out_of_range, and changes nothing.'
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl`, or else the token''s default, applies only if the key is created.'
        type: object
        required: [op]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    IncrRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          by:
            type: integer
            format: int64
            description: '`by` is what to add, 1 by default. It may be negative.'
          min:
            type: integer
            format: int64
            description: '`min` is the lowest result that is allowed. A lower one gets out_of_range, and changes nothing.'
          max:
            type: integer
            format: int64
            description: '`max` is the highest result that is allowed. A higher one, or an overflow, gets out_of_range, and changes nothing.'
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl`, or else the token''s default, applies only if the key is created.'
          idempotency_key: {$ref: '#/components/schemas/IdempotencyKey'}
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    Index:
      allOf:
      - properties:
          name: {$ref: '#/components/schemas/Name'}
          prefix:
            type: string
            description: '`prefix` selects the keys whose values are indexed. The default is all keys.'
          prefix64: {$ref: '#/components/schemas/Base64'}
          field:
            allOf: [{$ref: '#/components/schemas/FieldPath'}]
            description: '`field` is a dotted path into the JSON value, such as "address.city".'
          unique:
            type: boolean
            description: '`unique` allows only one record for each value, combination of `fields`, or array element.'
          clustered:
            type: boolean
            description: '`clustered` keeps a copy of each record in the index, so that a query reads nothing else. It suits small records that are read more often than written. A value in S3 is shared, not copied.'
          ignore_case:
            type: boolean
            description: '`ignore_case` compares strings by Unicode''s simple case folding: É equals é, but ß does not equal ss, and nothing is normalized. It does not apply to the groups of a `pattern`.'
          fields:
            allOf: [{$ref: '#/components/schemas/FieldList'}]
            description: '`fields`, in place of `field`, is two to four paths. Records sort by the first, then the second, and so on.'
          each:
            type: boolean
            description: '`each` indexes every distinct string, number or boolean in the array at `field`. A single value counts as an array of one. A query of a range returns a record once for each of its elements in the range.'
          escapes:
            type: boolean
            description: '`escapes` makes `\.` in a path a dot in a name, and `\\` a backslash. Any other backslash is then refused.'
          pattern:
            type: string
            description: '`pattern`, in place of `prefix`, is a prefix with at least one placeholder, such as "t:{tenant}:user:". Every distinct match is a group, which is indexed apart from the others.'
          pattern64: {$ref: '#/components/schemas/Base64'}
          state: {type: string, enum: [building, ready, failed]}
          error:
            type: string
            description: '`error` says why a build failed, with the keys at fault. A build stops at the first problem, so there may be more. A failed index counts toward the limit of indexes until it is dropped or created again.'
          paths:
            items: {type: string}
            type: array
            maxItems: 4
            minItems: 1
            description: '`paths` stands in place of `field` or `fields` in an index with `escapes` or a `pattern`. The clients turn it back into those.'
        type: object
        required: [name, unique, clustered, ignore_case, state]
      - oneOf:
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
      - oneOf:
        - properties: {field: {allOf: [{$ref: '#/components/schemas/FieldPath'}]}}
          type: object
          required: [field]
        - properties: {fields: {allOf: [{$ref: '#/components/schemas/FieldList'}]}}
          type: object
          required: [fields]
        - properties: {paths: {items: {type: string}, type: array, maxItems: 4, minItems: 1}}
          type: object
          required: [paths]
      description: A definition and its state.
    IndexDefinition:
      allOf:
      - properties:
          name: {$ref: '#/components/schemas/Name'}
          prefix:
            type: string
            description: '`prefix` selects the keys whose values are indexed. The default is all keys.'
          prefix64: {$ref: '#/components/schemas/Base64'}
          field:
            allOf: [{$ref: '#/components/schemas/FieldPath'}]
            description: '`field` is a dotted path into the JSON value, such as "address.city".'
          unique:
            type: boolean
            description: '`unique` allows only one record for each value, combination of `fields`, or array element.'
          clustered:
            type: boolean
            description: '`clustered` keeps a copy of each record in the index, so that a query reads nothing else. It suits small records that are read more often than written. A value in S3 is shared, not copied.'
          ignore_case:
            type: boolean
            description: '`ignore_case` compares strings by Unicode''s simple case folding: É equals é, but ß does not equal ss, and nothing is normalized. It does not apply to the groups of a `pattern`.'
          fields:
            allOf: [{$ref: '#/components/schemas/FieldList'}]
            description: '`fields`, in place of `field`, is two to four paths. Records sort by the first, then the second, and so on.'
          each:
            type: boolean
            description: '`each` indexes every distinct string, number or boolean in the array at `field`. A single value counts as an array of one. A query of a range returns a record once for each of its elements in the range.'
          escapes:
            type: boolean
            description: '`escapes` makes `\.` in a path a dot in a name, and `\\` a backslash. Any other backslash is then refused.'
          pattern:
            type: string
            description: '`pattern`, in place of `prefix`, is a prefix with at least one placeholder, such as "t:{tenant}:user:". Every distinct match is a group, which is indexed apart from the others.'
          pattern64: {$ref: '#/components/schemas/Base64'}
        type: object
        required: [name]
      - oneOf:
        - properties: {field: {allOf: [{$ref: '#/components/schemas/FieldPath'}]}}
          type: object
          required: [field]
        - properties: {fields: {allOf: [{$ref: '#/components/schemas/FieldList'}]}}
          type: object
          required: [fields]
    IndexReply:
      properties: {data: {$ref: '#/components/schemas/Index'}}
      type: object
      required: [data]
    Indexes:
      properties: {indexes: {items: {$ref: '#/components/schemas/Index'}, type: array}}
      type: object
      required: [indexes]
    IndexesReply:
      properties: {data: {$ref: '#/components/schemas/Indexes'}}
      type: object
      required: [data]
    Journal:
      allOf:
      - properties:
          name: {$ref: '#/components/schemas/Name'}
          prefix:
            type: string
            description: '`prefix` selects the keys to record. The default is all keys.'
          prefix64: {$ref: '#/components/schemas/Base64'}
          keep:
            type: string
            description: '`keep` is how long a change is kept: an hour or more, or "never" for ever. It is 30 days by default.'
          state: {type: string, enum: [starting, ready]}
          revision:
            allOf: [{$ref: '#/components/schemas/Revision'}]
            description: '`revision` is the newest.'
        type: object
        required: [name, keep, state, revision]
      - oneOf:
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
      description: A definition and its state.
    JournalDefinition:
      properties:
        name: {$ref: '#/components/schemas/Name'}
        prefix:
          type: string
          description: '`prefix` selects the keys to record. The default is all keys.'
        prefix64: {$ref: '#/components/schemas/Base64'}
        keep:
          allOf: [{$ref: '#/components/schemas/TTL'}]
          description: '`keep` is how long a change is kept: an hour or more, or "never" for ever. It is 30 days by default.'
      type: object
      required: [name]
    JournalReply:
      properties: {data: {$ref: '#/components/schemas/Journal'}}
      type: object
      required: [data]
    Journals:
      properties: {journals: {items: {$ref: '#/components/schemas/Journal'}, type: array}}
      type: object
      required: [journals]
    JournalsReply:
      properties: {data: {$ref: '#/components/schemas/Journals'}}
      type: object
      required: [data]
    Keyed:
      allOf:
      - properties: {key: {type: string}, key64: {$ref: '#/components/schemas/Base64'}}
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What a reply tells of one key.
    KeyedCursor:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          cursor:
            allOf: [{$ref: '#/components/schemas/Cursor'}]
            description: '`cursor` is the previous reply''s.'
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    KeyedCursorReply:
      properties: {data: {$ref: '#/components/schemas/KeyedCursor'}}
      type: object
      required: [data]
    KeyedReply:
      properties: {data: {$ref: '#/components/schemas/Keyed'}}
      type: object
      required: [data]
    ListRequest:
      properties:
        prefix:
          type: string
          description: '`prefix` selects the keys that start with it. `start` and `end` narrow that range.'
        prefix64: {$ref: '#/components/schemas/Base64'}
        start:
          type: string
          description: '`start` is the lowest key of the range, and is included, in either direction.'
        start64: {$ref: '#/components/schemas/Base64'}
        end:
          type: string
          description: '`end` is the first key above the range, and is not included, in either direction.'
        end64: {$ref: '#/components/schemas/Base64'}
        reverse: {type: boolean, description: '`reverse` lists in descending order.'}
        limit:
          allOf: [{$ref: '#/components/schemas/Limit'}]
          description: '`limit` is the most entries on a page, 100 by default.'
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` is the previous page''s.'
        values: {type: boolean, description: '`values` asks for the entries'' values.'}
        delimiter:
          type: string
          description: '`delimiter`, if set, groups the keys that hold it after the prefix into folders. A folder is named up to and including the delimiter, and appears once among the prefixes. Its keys are skipped without being read.'
        delimiter64: {$ref: '#/components/schemas/Base64'}
        urls:
          type: boolean
          description: '`urls`, with `values`, gives each value above 4 MiB as a url. Without it, such a value gets large_value.'
      type: object
    Maintenance:
      properties:
        done: {type: boolean}
        progress: {type: string, description: '`progress` describes the work that is left.'}
      type: object
      required: [done]
    MaintenanceReply:
      properties: {data: {$ref: '#/components/schemas/Maintenance'}}
      type: object
      required: [data]
    Matches:
      allOf:
      - properties:
          entries: {items: {$ref: '#/components/schemas/Summary'}, type: array, maxItems: 1000}
          cursor:
            allOf: [{$ref: '#/components/schemas/Cursor'}]
            description: '`cursor` asks for the next page. The last page has none.'
          count: {type: integer, format: int64}
        type: object
      - oneOf:
        - properties:
            entries: {items: {$ref: '#/components/schemas/Summary'}, type: array, maxItems: 1000}
          type: object
          required: [entries]
        - properties: {count: {type: integer, format: int64}}
          type: object
          required: [count]
      description: Part of a listing. It may be short, or even empty, before the end.
    MatchesReply:
      properties: {data: {$ref: '#/components/schemas/Matches'}}
      type: object
      required: [data]
    Member:
      oneOf:
      - {$ref: '#/components/schemas/GetMember'}
      - {$ref: '#/components/schemas/PutMember'}
      - {$ref: '#/components/schemas/DeleteMember'}
      - {$ref: '#/components/schemas/IncrMember'}
      - {$ref: '#/components/schemas/TouchMember'}
      - {$ref: '#/components/schemas/PatchMember'}
      - {$ref: '#/components/schemas/CheckMember'}
    MintedToken:
      properties:
        name:
          type: string
          description: '`name` is the identity. It is "(admin)" for the admin token, and NAME/SUBJECT for a minted token or a JWT.'
        token:
          type: string
          description: '`token` is the secret, which only its creation, minting and rotation show.'
        access: {$ref: '#/components/schemas/Access'}
        prefix: {type: string}
        prefix64: {$ref: '#/components/schemas/Base64'}
        grants:
          items: {$ref: '#/components/schemas/Grant'}
          type: array
          description: '`grants` are all its rights, and `access` the highest among them. `prefix` is that of a lone grant.'
        rate:
          type: integer
          description: '`rate` is how many writes it may make in a minute.'
        default_ttl:
          type: number
          description: '`default_ttl` is for the token''s writes that set no expiry. JSON has it in seconds.'
        created: {$ref: '#/components/schemas/Time'}
        expires: {$ref: '#/components/schemas/Time'}
        grace_until:
          allOf: [{$ref: '#/components/schemas/Time'}]
          description: '`grace_until` is when the secret from before a rotation stops working. It is set only until then.'
      type: object
      required: [name, token, access, grants, expires]
      description: Describes a token.
    MintedTokenReply:
      properties: {data: {$ref: '#/components/schemas/MintedToken'}}
      type: object
      required: [data]
    Named:
      properties: {name: {$ref: '#/components/schemas/Name'}}
      type: object
      required: [name]
    NamedReply:
      properties: {data: {$ref: '#/components/schemas/Named'}}
      type: object
      required: [data]
    NewToken:
      properties:
        name:
          type: string
          description: '`name` is the identity. It is "(admin)" for the admin token, and NAME/SUBJECT for a minted token or a JWT.'
        token:
          type: string
          description: '`token` is the secret, which only its creation, minting and rotation show.'
        access: {$ref: '#/components/schemas/Access'}
        prefix: {type: string}
        prefix64: {$ref: '#/components/schemas/Base64'}
        grants:
          items: {$ref: '#/components/schemas/Grant'}
          type: array
          description: '`grants` are all its rights, and `access` the highest among them. `prefix` is that of a lone grant.'
        mint:
          type: number
          description: '`mint` is the longest life that it may give a minted token. JSON has it in seconds.'
        rate:
          type: integer
          description: '`rate` is how many writes it may make in a minute.'
        default_ttl:
          type: number
          description: '`default_ttl` is for the token''s writes that set no expiry. JSON has it in seconds.'
        created: {$ref: '#/components/schemas/Time'}
        expires: {$ref: '#/components/schemas/Time'}
        grace_until:
          allOf: [{$ref: '#/components/schemas/Time'}]
          description: '`grace_until` is when the secret from before a rotation stops working. It is set only until then.'
      type: object
      required: [name, token, access, created]
      description: Describes a token.
    NewTokenReply:
      properties: {data: {$ref: '#/components/schemas/NewToken'}}
      type: object
      required: [data]
    Node:
      properties:
        name: {type: string}
        share:
          type: number
          maximum: 1
          minimum: 0
          description: '`share` is the fraction of all keys that the node can expect.'
      type: object
      required: [name, share]
      description: One node of the ring.
    NodeChange:
      properties:
        from: {items: {type: string}, type: array}
        to: {items: {type: string}, type: array}
        step:
          type: string
          description: '`step` is delete-only, write, backfill, read, new-only or sweep, in that order.'
        scanned:
          type: integer
          format: int64
          description: '`scanned` counts the entries that this step has looked at, and `moved` those that it has copied to their new node or swept from their old one.'
        moved: {type: integer, format: int64}
      type: object
      required: [from, to, step, scanned, moved]
      description: A change of nodes under way.
    Outcomes:
      properties: {results: {items: {$ref: '#/components/schemas/Outcome'}, type: array}}
      type: object
      required: [results]
    OutcomesReply:
      properties: {data: {$ref: '#/components/schemas/Outcomes'}}
      type: object
      required: [data]
    Page:
      properties:
        entries: {items: {$ref: '#/components/schemas/Summary'}, type: array, maxItems: 1000}
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` asks for the next page. The last page has none.'
        prefixes:
          items: {type: string}
          type: array
          description: '`prefixes` is the folders of a listing with a delimiter. Each counts as one toward the limit. If one is not UTF-8, JSON has the whole list in base64.'
        prefixes64: {items: {$ref: '#/components/schemas/Base64'}, type: array}
      type: object
      required: [entries]
      description: Part of a listing. It may be short, or even empty, before the end.
    PageReply:
      properties: {data: {$ref: '#/components/schemas/Page'}}
      type: object
      required: [data]
    PatchMember:
      allOf:
      - properties:
          op: {type: string, enum: [patch]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          merge:
            allOf: [{$ref: '#/components/schemas/JsonObject'}]
            description: '`merge` is a JSON merge patch (RFC 7396), and must be an object. In it, null removes a field, an object is merged into an object, and anything else replaces the field, including an array.'
          add:
            allOf: [{$ref: '#/components/schemas/Additions'}]
            description: '`add` applies after `merge`. A field that is not an integer, even 1.0 or null, gets not_a_number. So do two likely mistakes: `a.b` where a field is named "a.b" (use `escapes`), and `l[0]` where "l" is an array (no path reaches into an array). `if` you do mean a new field, create it with `merge`.'
          upsert:
            type: boolean
            description: '`upsert` starts a missing key as {}, of type application/json, with `ttl` or the token''s default. Without it, a missing key gets not_found.'
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl`, if set, replaces the key''s expiry. Otherwise the key keeps its expiry.'
          if: {$ref: '#/components/schemas/Condition'}
          escapes:
            type: boolean
            description: '`escapes` makes `\.` in a path of `add` a dot in a name, and `\\` a backslash. Any other backslash is then refused.'
          values:
            type: boolean
            description: '`values`, if false, leaves the value out of the reply.'
        type: object
        required: [op]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    PatchRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          merge:
            allOf: [{$ref: '#/components/schemas/JsonObject'}]
            description: '`merge` is a JSON merge patch (RFC 7396), and must be an object. In it, null removes a field, an object is merged into an object, and anything else replaces the field, including an array.'
          add:
            allOf: [{$ref: '#/components/schemas/Additions'}]
            description: '`add` applies after `merge`. A field that is not an integer, even 1.0 or null, gets not_a_number. So do two likely mistakes: `a.b` where a field is named "a.b" (use `escapes`), and `l[0]` where "l" is an array (no path reaches into an array). `if` you do mean a new field, create it with `merge`.'
          upsert:
            type: boolean
            description: '`upsert` starts a missing key as {}, of type application/json, with `ttl` or the token''s default. Without it, a missing key gets not_found.'
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl`, if set, replaces the key''s expiry. Otherwise the key keeps its expiry.'
          if: {$ref: '#/components/schemas/Condition'}
          idempotency_key: {$ref: '#/components/schemas/IdempotencyKey'}
          escapes:
            type: boolean
            description: '`escapes` makes `\.` in a path of `add` a dot in a name, and `\\` a backslash. Any other backslash is then refused.'
          values:
            type: boolean
            description: '`values`, if false, leaves the value out of the reply.'
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    PurgeRequest:
      allOf:
      - properties:
          prefix:
            type: string
            description: '`prefix` selects the keys that start with it, and may not be empty.'
          prefix64: {$ref: '#/components/schemas/Base64'}
          all: {type: boolean, description: '`all` deletes every key.'}
          cursor:
            allOf: [{$ref: '#/components/schemas/Cursor'}]
            description: '`cursor` is the previous reply''s.'
          receipts:
            type: boolean
            description: '`receipts`, given alone, forgets all idempotency keys and deletes no keys. Repeated requests and messages then apply again.'
        type: object
      - oneOf:
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
        - properties: {all: {type: boolean, enum: [true]}}
          type: object
          required: [all]
        - properties: {receipts: {type: boolean, enum: [true]}}
          type: object
          required: [receipts]
    Purged:
      properties:
        deleted: {type: integer}
        cursor:
          allOf: [{$ref: '#/components/schemas/Cursor'}]
          description: '`cursor` is set if keys may remain. Repeat the request with it.'
      type: object
      required: [deleted]
    PurgedReply:
      properties: {data: {$ref: '#/components/schemas/Purged'}}
      type: object
      required: [data]
    PutMember:
      allOf:
      - properties:
          op: {type: string, enum: [put]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          type:
            type: string
            maxLength: 256
            description: '`type` is the value''s media type. It defaults to application/json if the request gives the value as an object, array, number or boolean.'
          value: {$ref: '#/components/schemas/JsonValue'}
          value64: {$ref: '#/components/schemas/Base64'}
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl` and `expires` exclude each other. With neither, the token''s default applies. Where the token has none, the key does not expire, even if it had an expiry before.'
          expires: {$ref: '#/components/schemas/Time'}
          meta:
            allOf: [{$ref: '#/components/schemas/JsonObject'}]
            description: '`meta` is a JSON object of the caller''s own. It is stored without its white space.'
          if: {$ref: '#/components/schemas/Condition'}
          upload:
            type: string
            description: '`upload`, in place of `value`, is the id of an upload whose bytes have been sent. The put gets invalid if they are missing, or have another size or hash than was announced. It may be repeated after condition_failed, or once the bytes have come. A repeat under an idempotency key must have the same id.'
        type: object
        required: [op]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      - oneOf:
        - properties: {value: {$ref: '#/components/schemas/JsonValue'}}
          type: object
          required: [value]
        - properties: {value64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [value64]
        - {properties: {upload: {type: string}}, type: object, required: [upload]}
    PutRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          type:
            type: string
            maxLength: 256
            description: '`type` is the value''s media type. It defaults to application/json if the request gives the value as an object, array, number or boolean.'
          value: {$ref: '#/components/schemas/JsonValue'}
          value64: {$ref: '#/components/schemas/Base64'}
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl` and `expires` exclude each other. With neither, the token''s default applies. Where the token has none, the key does not expire, even if it had an expiry before.'
          expires: {$ref: '#/components/schemas/Time'}
          meta:
            allOf: [{$ref: '#/components/schemas/JsonObject'}]
            description: '`meta` is a JSON object of the caller''s own. It is stored without its white space.'
          if: {$ref: '#/components/schemas/Condition'}
          idempotency_key: {$ref: '#/components/schemas/IdempotencyKey'}
          upload:
            type: string
            description: '`upload`, in place of `value`, is the id of an upload whose bytes have been sent. The put gets invalid if they are missing, or have another size or hash than was announced. It may be repeated after condition_failed, or once the bytes have come. A repeat under an idempotency key must have the same id.'
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      - oneOf:
        - properties: {value: {$ref: '#/components/schemas/JsonValue'}}
          type: object
          required: [value]
        - properties: {value64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [value64]
        - {properties: {upload: {type: string}}, type: object, required: [upload]}
    QueryRequest:
      properties:
        index: {$ref: '#/components/schemas/Name'}
        eq:
          allOf: [{$ref: '#/components/schemas/Equals'}]
          description: '`eq` selects the records whose field equals it. On an index of several fields, give a list of values for the first fields. Only such a list can be combined with `prefix`, or `start` and `end`, which then apply to the next field. Without those, "a" is short for ["a"].'
        eq64: {$ref: '#/components/schemas/Base64'}
        prefix:
          type: string
          description: '`prefix` selects the strings that start with it. It cannot be combined with `start` or `end`.'
        prefix64: {$ref: '#/components/schemas/Base64'}
        start:
          allOf: [{$ref: '#/components/schemas/Bound'}]
          description: '`start` is the lowest value of the range, and is included. Without it, the range continues into the lower types.'
        start64: {$ref: '#/components/schemas/Base64'}
        end:
          allOf: [{$ref: '#/components/schemas/Bound'}]
          description: '`end` is the first value above the range, and is not included. Without it, the range continues into the higher types.'
        end64: {$ref: '#/components/schemas/Base64'}
        reverse:
          type: boolean
          description: '`reverse` returns the records in descending order.'
        limit:
          allOf: [{$ref: '#/components/schemas/Limit'}]
          description: '`limit` is the most entries on a page, 100 by default.'
        cursor: {$ref: '#/components/schemas/Cursor'}
        count:
          type: boolean
          description: '`count` asks for the number of matches, in place of entries. It takes no `limit`.'
        within:
          type: string
          description: '`within` is the group to read, such as "t:acme:user:", and must be exactly one group. An index by pattern needs it, and no other takes it. A cursor works only in its own group.'
        within64: {$ref: '#/components/schemas/Base64'}
      type: object
      required: [index]
    Refusal:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          code:
            allOf: [{$ref: '#/components/schemas/Code'}]
            description: '`code` is condition_failed if the key has been written since the revert began. It is duplicate if another key still holds a unique value that it needs, or if it swapped values with more keys than fit one commit. It is too_large if the value is above the caller''s max_size, or too large for a newer index, as a whole or in a field. It is gone if the value has been erased, or its object is missing from the bucket. After outcome_unknown the key may have been reverted, so read it.'
        type: object
        required: [code]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: A key that a revert has left as it is, and why.
    Result:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          stored: {type: boolean}
          deleted: {type: boolean}
          value:
            type: string
            description: '`value` is left out of a listing or a change that did not ask for values, above 32 KiB out of a change, and above 1 KiB out of an error and of a repeated answer.'
          value64: {$ref: '#/components/schemas/Base64'}
          url:
            type: string
            description: '`url` stands in for a value above 4 MiB, if the request has urls. Fetch it with no token, within 5 minutes. One that starts with a slash is under the store''s own `url`.'
          count:
            type: integer
            format: int64
            description: '`count` is the value as a number, after an incr.'
          version: {$ref: '#/components/schemas/Version'}
          size: {type: integer, description: '`size` is the value''s length in bytes.'}
          modified: {$ref: '#/components/schemas/Time'}
          expires: {$ref: '#/components/schemas/Time'}
          type: {type: string}
          meta: {$ref: '#/components/schemas/JsonObject'}
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What a reply tells of one key.
    Results:
      properties:
        results:
          items: {allOf: [{$ref: '#/components/schemas/Result'}], nullable: true}
          type: array
          description: '`results` has one for each member. A get of a missing key has none, which is null in JSON.'
      type: object
      required: [results]
    ResultsReply:
      properties: {data: {$ref: '#/components/schemas/Results'}}
      type: object
      required: [data]
    RevertRequest:
      allOf:
      - properties:
          key:
            type: string
            description: '`key` or `prefix`, but not both, must be set, and lie inside one journal.'
          key64: {$ref: '#/components/schemas/Base64'}
          prefix: {type: string}
          prefix64: {$ref: '#/components/schemas/Base64'}
          to:
            allOf: [{$ref: '#/components/schemas/Moment'}]
            description: '`to` is the point to go back to. It may be left out with `key`, which undoes that key''s last change.'
          dry_run:
            type: boolean
            description: '`dry_run` gives the same reply, and changes nothing. It cannot foresee a refusal by an index, or a missing object.'
          cursor:
            allOf: [{$ref: '#/components/schemas/Cursor'}]
            description: '`cursor` is the previous reply''s. It carries the revision that `to` named.'
        type: object
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
        - {properties: {prefix: {type: string}}, type: object, required: [prefix]}
        - properties: {prefix64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [prefix64]
    Reverted:
      allOf:
      - properties:
          reverted:
            items: {type: string}
            type: array
            description: '`reverted` is the keys that were put back. If one is not UTF-8, JSON has the whole list in base64.'
          reverted64: {items: {$ref: '#/components/schemas/Base64'}, type: array}
          refused: {items: {$ref: '#/components/schemas/Refusal'}, type: array}
          revision:
            allOf: [{$ref: '#/components/schemas/Revision'}]
            description: '`revision` is the one that the keys were put back to.'
          cursor:
            allOf: [{$ref: '#/components/schemas/Cursor'}]
            description: '`cursor` is set if keys may remain.'
        type: object
        required: [refused, revision]
      - oneOf:
        - properties: {reverted: {items: {type: string}, type: array}}
          type: object
          required: [reverted]
        - properties: {reverted64: {items: {$ref: '#/components/schemas/Base64'}, type: array}}
          type: object
          required: [reverted64]
    RevertedReply:
      properties: {data: {$ref: '#/components/schemas/Reverted'}}
      type: object
      required: [data]
    Ring:
      properties:
        nodes: {items: {$ref: '#/components/schemas/Node'}, type: array, minItems: 1}
        owner: {type: string, description: '`owner` is the node of the key that was given.'}
        position: {type: integer, format: int64, description: '`position` is where the key lies.'}
        arcs:
          items: {$ref: '#/components/schemas/Arc'}
          type: array
          description: '`arcs` are in ascending order. The first also has the positions after the last end.'
        wanted:
          items: {type: string}
          type: array
          description: '`wanted` is the answering process''s KV_NODES, where that differs from `nodes`.'
        change:
          allOf: [{$ref: '#/components/schemas/NodeChange'}]
          description: '`change` is set while the nodes are changing. `nodes` are those that reads use meanwhile.'
      type: object
      required: [nodes]
    RingReply:
      properties: {data: {$ref: '#/components/schemas/Ring'}}
      type: object
      required: [data]
    RingRequest:
      properties:
        key: {type: string, description: '`key`, if set, asks for its owner.'}
        key64: {$ref: '#/components/schemas/Base64'}
        arcs:
          type: boolean
          description: '`arcs` asks which node owns which positions of the ring. Positions run from 0 to 2³²−1.'
      type: object
    RotateRequest:
      properties:
        name: {$ref: '#/components/schemas/Name'}
        grace:
          allOf: [{$ref: '#/components/schemas/Duration'}]
          description: '`grace` is how long the old secret still works, and may be 0. The default is the token''s mint, or else an hour. The next rotation ends it.'
      type: object
      required: [name]
    Stored:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          stored: {type: boolean}
          version: {$ref: '#/components/schemas/Version'}
        type: object
        required: [stored]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What a reply tells of one key.
    StoredReply:
      properties: {data: {$ref: '#/components/schemas/Stored'}}
      type: object
      required: [data]
    Summary:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          value:
            type: string
            description: '`value` is left out of a listing or a change that did not ask for values, above 32 KiB out of a change, and above 1 KiB out of an error and of a repeated answer.'
          value64: {$ref: '#/components/schemas/Base64'}
          url:
            type: string
            description: '`url` stands in for a value above 4 MiB, if the request has urls. Fetch it with no token, within 5 minutes. One that starts with a slash is under the store''s own `url`.'
          version: {$ref: '#/components/schemas/Version'}
          size: {type: integer, description: '`size` is the value''s length in bytes.'}
          modified: {$ref: '#/components/schemas/Time'}
          expires: {$ref: '#/components/schemas/Time'}
          type: {type: string}
          meta: {$ref: '#/components/schemas/JsonObject'}
        type: object
        required: [version, size, modified]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
      description: What a reply tells of one key.
    SummaryReply:
      properties: {data: {$ref: '#/components/schemas/Summary'}}
      type: object
      required: [data]
    Token:
      properties:
        name:
          type: string
          description: '`name` is the identity. It is "(admin)" for the admin token, and NAME/SUBJECT for a minted token or a JWT.'
        access: {$ref: '#/components/schemas/Access'}
        prefix: {type: string}
        prefix64: {$ref: '#/components/schemas/Base64'}
        grants:
          items: {$ref: '#/components/schemas/Grant'}
          type: array
          description: '`grants` are all its rights, and `access` the highest among them. `prefix` is that of a lone grant.'
        mint:
          type: number
          description: '`mint` is the longest life that it may give a minted token. JSON has it in seconds.'
        rate:
          type: integer
          description: '`rate` is how many writes it may make in a minute.'
        default_ttl:
          type: number
          description: '`default_ttl` is for the token''s writes that set no expiry. JSON has it in seconds.'
        created: {$ref: '#/components/schemas/Time'}
        expires: {$ref: '#/components/schemas/Time'}
        grace_until:
          allOf: [{$ref: '#/components/schemas/Time'}]
          description: '`grace_until` is when the secret from before a rotation stops working. It is set only until then.'
      type: object
      required: [name, access, created]
      description: Describes a token.
    TokenEndRequest:
      properties:
        subject:
          type: string
          description: '`subject` ends all tokens that the caller has minted for it so far. Without it, a minted token ends itself.'
      type: object
    TokenMintRequest:
      properties:
        subject:
          type: string
          description: '`subject` is whom the token is for. Its identity is then the caller''s name, a slash and this. A caller that came by a JWT gives none, and the token keeps its identity.'
        grants:
          items: {$ref: '#/components/schemas/Grant'}
          type: array
          description: '`grants` must each allow no more than one of the caller''s does. One without max_size gets the default or the caller''s, whichever is less.'
        ttl:
          allOf: [{$ref: '#/components/schemas/TTL'}]
          description: '`ttl` is the token''s life, up to the caller''s mint.'
        rate:
          type: integer
          description: '`rate` is how many writes the identity may make in a minute. The default and the most is the caller''s.'
      type: object
      required: [grants, ttl]
    TokenRequest:
      allOf:
      - properties:
          name: {$ref: '#/components/schemas/Name'}
          access:
            allOf: [{$ref: '#/components/schemas/Access'}]
            description: '`access`, with `prefix`, is short for one grant with history. With admin, it makes an admin. Give either this or `grants`.'
          prefix:
            type: string
            description: '`prefix`, if set, is what every key that the token reaches starts with. An admin cannot have one.'
          prefix64: {$ref: '#/components/schemas/Base64'}
          ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`ttl` is the token''s own life.'
          default_ttl:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`default_ttl` is the expiry for the token''s puts that set none, and for the keys that its incr or patch creates.'
          grants:
            items: {$ref: '#/components/schemas/Grant'}
            type: array
            description: '`grants` take the place of `access` and `prefix`.'
          mint:
            allOf: [{$ref: '#/components/schemas/TTL'}]
            description: '`mint` lets it mint tokens, and is the longest life that it may give one. An admin cannot have it.'
          rate:
            type: integer
            description: '`rate` is how many writes it may make in a minute.'
        type: object
        required: [name]
      - oneOf:
        - properties: {access: {allOf: [{$ref: '#/components/schemas/Access'}]}}
          type: object
          required: [access]
        - properties: {grants: {items: {$ref: '#/components/schemas/Grant'}, type: array}}
          type: object
          required: [grants]
    Tokens:
      properties: {tokens: {items: {$ref: '#/components/schemas/Token'}, type: array}}
      type: object
      required: [tokens]
    TokensReply:
      properties: {data: {$ref: '#/components/schemas/Tokens'}}
      type: object
      required: [data]
    TouchMember:
      allOf:
      - properties:
          op: {type: string, enum: [touch]}
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          ttl: {$ref: '#/components/schemas/TTL'}
          if: {$ref: '#/components/schemas/Condition'}
          values:
            type: boolean
            description: '`values`, if false, leaves the value out of the reply. A value above 4 MiB needs that, or it gets large_value.'
        type: object
        required: [op, ttl]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    TouchRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          ttl: {$ref: '#/components/schemas/TTL'}
          if: {$ref: '#/components/schemas/Condition'}
          idempotency_key: {$ref: '#/components/schemas/IdempotencyKey'}
          values:
            type: boolean
            description: '`values`, if false, leaves the value out of the reply. A value above 4 MiB needs that, or it gets large_value.'
        type: object
        required: [ttl]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    TrustCreateRequest:
      properties:
        name:
          allOf: [{$ref: '#/components/schemas/Name'}]
          description: '`name` must differ from those of other rules and of tokens. A caller''s identity is this, a slash and its sub.'
        issuer: {type: string, description: '`issuer` must equal a JWT''s iss.'}
        claims:
          allOf: [{$ref: '#/components/schemas/Claims'}]
          description: '`claims` must all match. They must include aud, azp or client_id. Without `any_subject`, they must also include a claim that tells callers apart, which iss, typ, token_use and scope do not. For GitHub Actions they must include sub, repository_id or repository_owner_id, and for gitlab.com sub, project_id or namespace_id.'
        any_subject:
          type: boolean
          description: '`any_subject` confirms that every user of the issuer is to be let in.'
        jwks:
          allOf: [{$ref: '#/components/schemas/JsonObject'}]
          description: '`jwks` is the issuer''s public keys, as a JSON Web Key Set. Without it they are fetched by way of its discovery document, and the request fails with the cause if they cannot be. Each address must be https, or http on loopback, and answer within 3 seconds with no redirect.'
        public:
          type: boolean
          description: '`public`, in place of an issuer, lets requests with no token get and list. Its `grants` have read access, with no history, no placeholder and no empty prefix.'
        grants:
          items: {$ref: '#/components/schemas/Grant'}
          type: array
          description: '`grants` have patterns for prefixes, such as "user:{sub}:", which string claims fill. A pattern must not begin with a placeholder.'
        mint:
          allOf: [{$ref: '#/components/schemas/TTL'}]
          description: '`mint` lets its callers mint tokens, and is the longest life that they may give one.'
        rate:
          type: integer
          description: '`rate` is how many writes each identity may make in a minute.'
        default_ttl:
          allOf: [{$ref: '#/components/schemas/TTL'}]
          description: '`default_ttl` is for its callers'' writes that set no expiry.'
      type: object
      required: [name, grants]
    TrustRule:
      properties:
        name: {$ref: '#/components/schemas/Name'}
        issuer: {type: string}
        claims: {$ref: '#/components/schemas/Claims'}
        any_subject: {type: boolean}
        jwks: {$ref: '#/components/schemas/JsonObject'}
        public: {type: boolean}
        grants: {items: {$ref: '#/components/schemas/Grant'}, type: array}
        mint: {type: number}
        rate: {type: integer}
        default_ttl: {type: number}
      type: object
      required: [name, grants]
      description: A rule as it was created.
    TrustRuleReply:
      properties: {data: {$ref: '#/components/schemas/TrustRule'}}
      type: object
      required: [data]
    TrustRules:
      properties: {rules: {items: {$ref: '#/components/schemas/TrustRule'}, type: array}}
      type: object
      required: [rules]
    TrustRulesReply:
      properties: {data: {$ref: '#/components/schemas/TrustRules'}}
      type: object
      required: [data]
    UploadRequest:
      allOf:
      - properties:
          key: {type: string}
          key64: {$ref: '#/components/schemas/Base64'}
          size:
            type: integer
            format: int64
            description: '`size` is the value''s exact length in bytes.'
          sha256:
            type: string
            pattern: ^[0-9a-fA-F]{64}$
            description: '`sha256`, in hex, makes the URL take only bytes with this hash.'
        type: object
        required: [size]
      - oneOf:
        - {properties: {key: {type: string}}, type: object, required: [key]}
        - properties: {key64: {$ref: '#/components/schemas/Base64'}}
          type: object
          required: [key64]
    UploadTarget:
      properties:
        upload:
          type: string
          description: '`upload` is the id for the put. It serves only this key and this caller, once, within 12 hours.'
        url:
          type: string
          description: '`url` takes the bytes by PUT, once, with no token. One that starts with a slash is under the store''s own `url`.'
        headers:
          additionalProperties: {type: string}
          type: object
          description: '`headers` must be sent with the bytes.'
        expires:
          allOf: [{$ref: '#/components/schemas/Time'}]
          description: '`expires` is when the `url` stops working.'
      type: object
      required: [upload, url, headers, expires]
      description: Where a large value's bytes go.
    UploadTargetReply:
      properties: {data: {$ref: '#/components/schemas/UploadTarget'}}
      type: object
      required: [data]
