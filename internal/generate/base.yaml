# The handwritten part of the OpenAPI file: the routes that are no operations of core/op, and the
# schemas of the types that spell their own JSON. make generate adds the rest.

openapi: 3.0.3
info:
  title: ringkv
  version: "1"
  description: >-
    A key-value store. Keys and values are any bytes. In JSON, bytes that are not UTF-8, or would
    not fit the reply once escaped, go in base64 under the field's name plus `64`. Expect new reply
    fields, new error codes and higher limits.
servers:
  - url: ..
    description: Relative to this file, so that a stage or a base path is kept.
security: [{bearer: []}, {basic: []}, {}]

paths:
  /{key}:
    parameters: [$ref: "#/components/parameters/Key"]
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
    parameters: [$ref: "#/components/parameters/Key"]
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
    parameters: [$ref: "#/components/parameters/Key"]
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
    parameters: [$ref: "#/components/parameters/Key"]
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
        Makes the write apply once. A repeat within 24 hours gets the first answer, also a 404, 409
        or 412, less any value above 1 KiB. The same key with another request gets 422. Keys are
        separate for each identity.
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
