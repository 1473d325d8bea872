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
        description: The value, up to 4 MiB. Any other Content-Type will do too, and is stored with it.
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
        "304": {description: The version is one that If-None-Match names.}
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
        - {name: prefix, in: query, schema: {type: string}}
        - {name: prefix64, in: query, schema: {$ref: "#/components/schemas/Base64"}}
        - {name: start, in: query, schema: {type: string}}
        - {name: start64, in: query, schema: {$ref: "#/components/schemas/Base64"}}
        - {name: end, in: query, schema: {type: string}}
        - {name: end64, in: query, schema: {$ref: "#/components/schemas/Base64"}}
        - {name: delimiter, in: query, schema: {type: string}}
        - {name: delimiter64, in: query, schema: {$ref: "#/components/schemas/Base64"}}
        - {name: reverse, in: query, schema: {type: boolean}}
        - {name: limit, in: query, schema: {$ref: "#/components/schemas/Limit"}}
        - {name: cursor, in: query, schema: {$ref: "#/components/schemas/Cursor"}}
        - {name: values, in: query, schema: {type: boolean}}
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

  /_/get:
    post:
      operationId: getEntry
      tags: [entries]
      summary: Read an entry
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/GetRequest"}}}}
      responses:
        "200":
          description: The entry.
          content: {application/json: {schema: {$ref: "#/components/schemas/EntryReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/put:
    post:
      operationId: putEntry
      tags: [entries]
      summary: Write an entry
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/PutRequest"}}}}
      responses:
        "200":
          description: The value is stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/StoredReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/delete:
    post:
      operationId: deleteEntry
      tags: [entries]
      summary: Delete an entry, present or not
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/DeleteRequest"}}}}
      responses:
        "200":
          description: The key is now absent.
          content: {application/json: {schema: {$ref: "#/components/schemas/DeletedReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/incr:
    post:
      operationId: incrEntry
      tags: [entries]
      summary: Add to a count
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/IncrRequest"}}}}
      responses:
        "200":
          description: The entry after the addition.
          content: {application/json: {schema: {$ref: "#/components/schemas/CounterReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/touch:
    post:
      operationId: touchEntry
      tags: [entries]
      summary: Change a live key's expiry, and keep its version
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/TouchRequest"}}}}
      responses:
        "200":
          description: The entry.
          content: {application/json: {schema: {$ref: "#/components/schemas/SummaryReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/patch:
    post:
      operationId: patchEntry
      tags: [entries]
      summary: Change part of a JSON object, atomically
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/PatchRequest"}}}}
      responses:
        "200":
          description: The entry after the change.
          content: {application/json: {schema: {$ref: "#/components/schemas/SummaryReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/check:
    post:
      operationId: checkEntry
      tags: [entries]
      summary: Demand a condition of a key; for use in txn
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/CheckRequest"}}}}
      responses:
        "200":
          description: The condition holds.
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyedReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/txn:
    post:
      operationId: runTxn
      tags: [entries]
      summary: Run operations in order, all or none
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/GroupRequest"}}}}
      responses:
        "200":
          description: Every member has applied.
          content: {application/json: {schema: {$ref: "#/components/schemas/ResultsReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/batch:
    post:
      operationId: runBatch
      tags: [entries]
      summary: Run independent operations, in order per key
      parameters: [$ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/GroupRequest"}}}}
      responses:
        "200":
          description: Each member has a result or an error of its own.
          content: {application/json: {schema: {$ref: "#/components/schemas/OutcomesReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/list:
    post:
      operationId: listEntries
      tags: [entries]
      summary: List entries in byte order of their keys
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ListRequest"}}}}
      responses:
        "200":
          description: A page, which may be short or empty before the end.
          content: {application/json: {schema: {$ref: "#/components/schemas/PageReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/count:
    post:
      operationId: countEntries
      tags: [entries]
      summary: Count the live keys of a range and their bytes, reading every one
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CountRequest"}}}}
      responses:
        "200":
          description: The figures. With a cursor they are those of a part, and the parts add up.
          content: {application/json: {schema: {$ref: "#/components/schemas/CountReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/purge:
    post:
      operationId: purgeEntries
      tags: [entries]
      summary: Delete the keys under a prefix, or all keys or all receipts (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/PurgeRequest"}}}}
      responses:
        "200":
          description: How many were deleted.
          content: {application/json: {schema: {$ref: "#/components/schemas/PurgedReply"}}}
        default: {$ref: "#/components/responses/Error"}

  /_/query:
    post:
      operationId: queryIndex
      tags: [indexes]
      summary: List entries, with their values, in the order of an index, or count them
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/QueryRequest"}}}}
      responses:
        "200":
          description: A page or, with `count`, a number.
          content: {application/json: {schema: {$ref: "#/components/schemas/MatchesReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/index.create:
    post:
      operationId: createIndex
      tags: [indexes]
      summary: Declare an index, which maintenance then builds (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/IndexDefinition"}}}}
      responses:
        "200":
          description: The index.
          content: {application/json: {schema: {$ref: "#/components/schemas/IndexReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/index.list:
    post:
      operationId: listIndexes
      tags: [indexes]
      summary: List the indexes and their states (admin)
      responses:
        "200":
          description: The indexes, in the order of their creation.
          content: {application/json: {schema: {$ref: "#/components/schemas/IndexesReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/index.drop:
    post:
      operationId: dropIndex
      tags: [indexes]
      summary: Drop an index (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}}
      responses:
        "200":
          description: The index as it was.
          content: {application/json: {schema: {$ref: "#/components/schemas/IndexReply"}}}
        default: {$ref: "#/components/responses/Error"}

  /_/history:
    post:
      operationId: readHistory
      tags: [journals]
      summary: List the changes of a key or prefix, newest first
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/HistoryRequest"}}}}
      responses:
        "200":
          description: A page of whole revisions, which may pass `limit` or be empty.
          content: {application/json: {schema: {$ref: "#/components/schemas/HistoryReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/changes:
    post:
      operationId: readChanges
      tags: [journals]
      summary: Follow the changes of a key or prefix, oldest first
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ChangesRequest"}}}}
      responses:
        "200":
          description: A page of whole revisions, which may pass `limit` or be empty.
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangesReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/revert:
    post:
      operationId: revertChanges
      tags: [journals]
      summary: Put keys back as they were at a revision; not atomic
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/RevertRequest"}}}}
      responses:
        "200":
          description: The keys that were put back, and those that were not.
          content: {application/json: {schema: {$ref: "#/components/schemas/RevertedReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/journal.create:
    post:
      operationId: createJournal
      tags: [journals]
      summary: Record every change under a prefix (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/JournalDefinition"}}}}
      responses:
        "200":
          description: The journal.
          content: {application/json: {schema: {$ref: "#/components/schemas/JournalReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/journal.list:
    post:
      operationId: listJournals
      tags: [journals]
      summary: List the journals and their states (admin)
      responses:
        "200":
          description: The journals.
          content: {application/json: {schema: {$ref: "#/components/schemas/JournalsReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/journal.drop:
    post:
      operationId: dropJournal
      tags: [journals]
      summary: Drop a journal and its changes (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}}
      responses:
        "200":
          description: The journal as it was.
          content: {application/json: {schema: {$ref: "#/components/schemas/JournalReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/journal.erase:
    post:
      operationId: eraseHistory
      tags: [journals]
      summary: Remove the values, types and metas from a key's changes (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/KeyedCursor"}}}}
      responses:
        "200":
          description: The key, with a cursor if more remain.
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyedCursorReply"}}}
        default: {$ref: "#/components/responses/Error"}

  /_/token.create:
    post:
      operationId: createToken
      tags: [tokens]
      summary: Create a token (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/TokenRequest"}}}}
      responses:
        "200":
          description: The token, with its secret, which is shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewTokenReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/token.list:
    post:
      operationId: listTokens
      tags: [tokens]
      summary: List the tokens, without their secrets (admin)
      responses:
        "200":
          description: The tokens that work.
          content: {application/json: {schema: {$ref: "#/components/schemas/TokensReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/token.rotate:
    post:
      operationId: rotateToken
      tags: [tokens]
      summary: Give a token a new secret (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/RotateRequest"}}}}
      responses:
        "200":
          description: The token, with its new secret, which is shown this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/NewTokenReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/token.revoke:
    post:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token, which stops within 10 seconds (admin)
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}}
      responses:
        "200":
          description: The name that was given.
          content: {application/json: {schema: {$ref: "#/components/schemas/NamedReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/whoami:
    post:
      operationId: whoami
      tags: [tokens]
      summary: Describe the caller's own token
      responses:
        "200":
          description: The token of this request, without its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallerReply"}}}
        default: {$ref: "#/components/responses/Error"}

  /_/terraform/state/{key}:
    description: The `address` of the `http` backend of Terraform and OpenTofu. The state is the ordinary key, which may not end in `.lock`.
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
        - {name: Content-MD5, in: header, description: "The body's MD5 in base64, which is checked.", schema: {type: string}}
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

  /_/ring:
    post:
      operationId: showRing
      tags: [server]
      summary: Show the nodes, and the owner of a key
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RingRequest"}}}}
      responses:
        "200":
          description: The ring.
          content: {application/json: {schema: {$ref: "#/components/schemas/RingReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/maintain:
    post:
      operationId: maintain
      tags: [server]
      summary: Do one bounded slice of pending work (admin)
      responses:
        "200":
          description: Whether work remains.
          content: {application/json: {schema: {$ref: "#/components/schemas/MaintenanceReply"}}}
        default: {$ref: "#/components/responses/Error"}
  /_/health:
    get:
      operationId: readHealth
      tags: [server]
      summary: Say that the server is up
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
    Fields: {name: KV-Fields, in: header, description: "The JSON of the whole put with an empty value, in base64url. It replaces ttl, expires, Content-Type, KV-Meta and the conditions.", schema: {type: string}}
    Meta: {name: KV-Meta, in: header, description: A JSON object of up to 1 KiB., schema: {type: string}}
    CacheControl: {name: Cache-Control, in: header, description: "`max-age=N` allows an answer up to N seconds old.", schema: {type: string}}
    IfMatch: {name: If-Match, in: header, description: "ETags, or `*` for any version.", schema: {type: string}}
    IfNoneMatch: {name: If-None-Match, in: header, description: "ETags or `*`. A write takes only `*`.", schema: {type: string}}
    IdempotencyKey: {name: Idempotency-Key, in: header, description: The field `idempotency_key`., schema: {$ref: "#/components/schemas/IdempotencyKey"}}

  responses:
    Error:
      description: The request failed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  # Three rules keep stock generators right, and make test-clients runs two of them.
  # - Beside allOf stands only a description: generators drop fields and constraints there.
  # - A choice between fields is a oneOf written out inside an allOf. Generators of classes skip
  #   it and make one class; generators of types make a union.
  # - Defaults are told in words, because `default` makes a field required in TypeScript.
  schemas:
    Time: {type: string, format: date-time}
    Bytes: {type: string, format: binary}
    Base64: {type: string, pattern: "^[A-Za-z0-9+/_-]*={0,2}$", description: "Input takes either alphabet, padded or not."}
    Version: {type: string, minLength: 1, description: "Opaque, and never used again."}
    Name: {type: string, pattern: "^[A-Za-z0-9._:-]{1,64}$"}
    Limit: {type: integer, minimum: 1, maximum: 1000, description: The size of a page; 100 by default.}
    Cursor: {type: string, description: "Opaque. A reply has one unless it reached the end; send it back with the same fields."}
    Revision: {type: integer, format: int64, minimum: 0, description: Rises by one with each commit under a journal.}
    JsonObject: {type: object, additionalProperties: true}
    JsonValue:
      description: A string, or any other JSON but null, which is stored as its text.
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
        separate per token name.
    Once:
      type: object
      properties: {idempotency_key: {$ref: "#/components/schemas/IdempotencyKey"}}
    Named:
      type: object
      required: [name]
      properties: {name: {$ref: "#/components/schemas/Name"}}
    MaybeKeyed:
      type: object
      properties: {key: {type: string, minLength: 1}, key64: {$ref: "#/components/schemas/Base64"}}
    MaybePrefixed:
      type: object
      properties: {prefix: {type: string}, prefix64: {$ref: "#/components/schemas/Base64"}}
    Keyed:
      allOf:
        - $ref: "#/components/schemas/MaybeKeyed"
        - oneOf:
            - {type: object, required: [key], properties: {key: {type: string}}}
            - {type: object, required: [key64], properties: {key64: {$ref: "#/components/schemas/Base64"}}}
    KeyedCursor:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, properties: {cursor: {$ref: "#/components/schemas/Cursor"}}}

    # One key: the fields of each operation, then the operation alone and as a member.
    Conditional:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, properties: {if: {$ref: "#/components/schemas/Condition"}}}
    PutFields:
      allOf:
        - $ref: "#/components/schemas/Conditional"
        - type: object
          properties:
            value: {$ref: "#/components/schemas/JsonValue"}
            value64: {$ref: "#/components/schemas/Base64"}
            ttl: {$ref: "#/components/schemas/TTL"}
            expires: {$ref: "#/components/schemas/Time"}
            type: {type: string, maxLength: 256}
            meta: {$ref: "#/components/schemas/JsonObject"}
        - oneOf:
            - {type: object, required: [value], properties: {value: {$ref: "#/components/schemas/JsonValue"}}}
            - {type: object, required: [value64], properties: {value64: {$ref: "#/components/schemas/Base64"}}}
    IncrFields:
      description: A missing key counts from 0. The `ttl` is set only when this creates the key.
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - type: object
          properties:
            by: {type: integer, format: int64, description: 1 by default.}
            min: {type: integer, format: int64, description: A result below it is refused.}
            max: {type: integer, format: int64, description: A result above it is refused.}
            ttl: {$ref: "#/components/schemas/TTL"}
    TouchFields:
      allOf:
        - $ref: "#/components/schemas/Conditional"
        - {type: object, required: [ttl], properties: {ttl: {$ref: "#/components/schemas/TTL"}}}
    Additions:
      description: Dotted paths, and what to add to each. A missing field counts from 0.
      type: object
      additionalProperties: {type: integer, format: int64}
    PatchFields:
      description: "`merge` is a JSON merge patch (RFC 7396), and `add` applies after it. Type and meta stay, and without `ttl` the expiry."
      allOf:
        - $ref: "#/components/schemas/Conditional"
        - type: object
          properties:
            merge: {$ref: "#/components/schemas/JsonObject"}
            add: {$ref: "#/components/schemas/Additions"}
            upsert: {type: boolean, description: A missing key starts as an empty object.}
            escapes: {type: boolean}
            ttl: {$ref: "#/components/schemas/TTL"}
    CheckRequest:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, required: [if], properties: {if: {$ref: "#/components/schemas/Condition"}}}
    GetRequest:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, properties: {revision: {$ref: "#/components/schemas/Revision"}}}
    PutRequest: {allOf: [{$ref: "#/components/schemas/PutFields"}, {$ref: "#/components/schemas/Once"}]}
    DeleteRequest: {allOf: [{$ref: "#/components/schemas/Conditional"}, {$ref: "#/components/schemas/Once"}]}
    IncrRequest: {allOf: [{$ref: "#/components/schemas/IncrFields"}, {$ref: "#/components/schemas/Once"}]}
    TouchRequest: {allOf: [{$ref: "#/components/schemas/TouchFields"}, {$ref: "#/components/schemas/Once"}]}
    PatchRequest: {allOf: [{$ref: "#/components/schemas/PatchFields"}, {$ref: "#/components/schemas/Once"}]}
    GetMember: {allOf: [{$ref: "#/components/schemas/Keyed"}, {type: object, required: [op], properties: {op: {type: string, enum: [get]}}}]}
    PutMember: {allOf: [{$ref: "#/components/schemas/PutFields"}, {type: object, required: [op], properties: {op: {type: string, enum: [put]}}}]}
    DeleteMember: {allOf: [{$ref: "#/components/schemas/Conditional"}, {type: object, required: [op], properties: {op: {type: string, enum: [delete]}}}]}
    IncrMember: {allOf: [{$ref: "#/components/schemas/IncrFields"}, {type: object, required: [op], properties: {op: {type: string, enum: [incr]}}}]}
    TouchMember: {allOf: [{$ref: "#/components/schemas/TouchFields"}, {type: object, required: [op], properties: {op: {type: string, enum: [touch]}}}]}
    PatchMember: {allOf: [{$ref: "#/components/schemas/PatchFields"}, {type: object, required: [op], properties: {op: {type: string, enum: [patch]}}}]}
    CheckMember: {allOf: [{$ref: "#/components/schemas/CheckRequest"}, {type: object, required: [op], properties: {op: {type: string, enum: [check]}}}]}
    Member:
      oneOf:
        - $ref: "#/components/schemas/GetMember"
        - $ref: "#/components/schemas/PutMember"
        - $ref: "#/components/schemas/DeleteMember"
        - $ref: "#/components/schemas/IncrMember"
        - $ref: "#/components/schemas/TouchMember"
        - $ref: "#/components/schemas/PatchMember"
        - $ref: "#/components/schemas/CheckMember"
    GroupRequest:
      description: >-
        A malformed or oversized member refuses the whole request. A txn may count 50: one for each
        distinct key, each journal that it writes and an idempotency key, and for a written key two
        per index, 32 per `each` index and two under a journal.
      allOf:
        - $ref: "#/components/schemas/Once"
        - {type: object, required: [ops], properties: {ops: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Member"}}}}

    # What is told of one key.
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
    Summary:
      description: >-
        An entry. Its value is left out of a listing or a change without `values`, above 32 KiB out
        of a change, and above 1 KiB out of `current` and of a repeated answer.
      allOf:
        - $ref: "#/components/schemas/MaybeValue"
        - type: object
          required: [version, size, modified]
          properties: &entryFields
            version: {$ref: "#/components/schemas/Version"}
            size: {type: integer, minimum: 0}
            modified: {$ref: "#/components/schemas/Time"}
            expires: {$ref: "#/components/schemas/Time"}
            type: {type: string}
            meta: {$ref: "#/components/schemas/JsonObject"}
    Entry:
      allOf:
        - $ref: "#/components/schemas/Summary"
        - oneOf:
            - {type: object, required: [value], properties: {value: {type: string}}}
            - {type: object, required: [value64], properties: {value64: {$ref: "#/components/schemas/Base64"}}}
    Counter:
      allOf:
        - $ref: "#/components/schemas/Entry"
        - {type: object, required: [count], properties: {count: {type: integer, format: int64}}}
    Stored:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, required: [stored], properties: {stored: {type: boolean}, version: {$ref: "#/components/schemas/Version"}}}
    Deleted:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, required: [deleted], properties: {deleted: {type: boolean}}}
    Result:
      description: The `data` of the member's operation.
      allOf:
        - $ref: "#/components/schemas/MaybeValue"
        - {type: object, properties: *entryFields}
        - {type: object, properties: {stored: {type: boolean}, deleted: {type: boolean}, count: {type: integer, format: int64}}}
    Results:
      type: object
      required: [results]
      properties:
        results:
          description: A get of a missing key gives null.
          type: array
          items: {nullable: true, allOf: [{$ref: "#/components/schemas/Result"}]}
    Outcomes:
      type: object
      required: [results]
      properties:
        results: {type: array, items: {oneOf: [{$ref: "#/components/schemas/ResultReply"}, {$ref: "#/components/schemas/Error"}]}}
    ResultReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Result"}}}

    # Ranges of keys.
    CountRequest:
      allOf:
        - $ref: "#/components/schemas/MaybePrefixed"
        - type: object
          properties:
            start: {type: string, description: The lower bound; included.}
            start64: {$ref: "#/components/schemas/Base64"}
            end: {type: string, description: The upper bound; excluded.}
            end64: {$ref: "#/components/schemas/Base64"}
            delimiter: {type: string, description: "Keys that hold it after the prefix are grouped by their beginning, up to and including it."}
            delimiter64: {$ref: "#/components/schemas/Base64"}
            cursor: {$ref: "#/components/schemas/Cursor"}
    ListRequest:
      allOf:
        - $ref: "#/components/schemas/CountRequest"
        - type: object
          properties:
            reverse: {type: boolean}
            limit: {$ref: "#/components/schemas/Limit"}
            values: {type: boolean, description: Whether entries have their values; false by default.}
    Page:
      type: object
      required: [entries]
      properties:
        entries: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Summary"}}
        prefixes: {type: array, items: {type: string}, description: "With a delimiter, the folders. Each counts as one toward `limit`."}
        prefixes64: {type: array, items: {$ref: "#/components/schemas/Base64"}, description: All of them in its place if one is not UTF-8.}
        cursor: {$ref: "#/components/schemas/Cursor"}
    Size:
      type: object
      required: [keys, bytes]
      properties:
        keys: {type: integer, format: int64, minimum: 0}
        bytes: {type: integer, format: int64, minimum: 0, description: The size of the values.}
    Group: {allOf: [{$ref: "#/components/schemas/MaybePrefixed"}, {$ref: "#/components/schemas/Size"}]}
    Count:
      allOf:
        - $ref: "#/components/schemas/Size"
        - {type: object, properties: {groups: {type: array, items: {$ref: "#/components/schemas/Group"}}, cursor: {$ref: "#/components/schemas/Cursor"}}}
    PurgeRequest:
      allOf:
        - $ref: "#/components/schemas/MaybePrefixed"
        - type: object
          properties:
            all: {type: boolean, description: Deletes every key.}
            receipts: {type: boolean, description: "Forgets all idempotency keys, so that repeats apply again."}
            cursor: {$ref: "#/components/schemas/Cursor"}
        - oneOf:
            - {type: object, required: [prefix], properties: {prefix: {type: string}}}
            - {type: object, required: [prefix64], properties: {prefix64: {$ref: "#/components/schemas/Base64"}}}
            - {type: object, required: [all], properties: {all: {type: boolean, enum: [true]}}}
            - {type: object, required: [receipts], properties: {receipts: {type: boolean, enum: [true]}}}
    Purged:
      type: object
      required: [deleted]
      properties: {deleted: {type: integer, minimum: 0}, cursor: {$ref: "#/components/schemas/Cursor"}}

    # Indexes.
    FieldPath: {type: string, minLength: 1, maxLength: 256, description: A dotted path into the JSON value.}
    IndexDefinition:
      description: It covers the keys under the prefix, or all keys. The same definition again succeeds, and builds a failed index anew.
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/MaybePrefixed"
        - type: object
          properties:
            field: {$ref: "#/components/schemas/FieldPath"}
            fields: &fieldPaths {type: array, minItems: 2, maxItems: 4, items: {$ref: "#/components/schemas/FieldPath"}}
            each: {type: boolean, description: "With `field`, one entry for each of up to 16 distinct values in that array."}
            unique: {type: boolean}
            clustered: {type: boolean, description: The index holds a copy of each record.}
            ignore_case: {type: boolean}
        - oneOf:
            - {type: object, required: [field], properties: {field: {$ref: "#/components/schemas/FieldPath"}}}
            - {type: object, required: [fields], properties: {fields: *fieldPaths}}
    Index:
      allOf:
        - $ref: "#/components/schemas/IndexDefinition"
        - type: object
          required: [state]
          properties:
            state: {type: string, enum: [building, ready, failed]}
            error: {type: string, description: "Why the build failed, with the keys at fault."}
    Indexes:
      type: object
      required: [indexes]
      properties: {indexes: {type: array, items: {$ref: "#/components/schemas/Index"}}}
    Bound:
      description: A field's value, of up to 256 bytes. The order is false, true, numbers, strings.
      oneOf: [{type: boolean}, {type: number}, {type: string}]
    QueryRequest:
      type: object
      description: >-
        Takes `eq`, or `prefix`, or `start` (included) and `end` (excluded). With none it walks the
        whole index. With several fields, `eq` lists the leading ones, and the others apply to the next.
      required: [index]
      properties:
        index: {$ref: "#/components/schemas/Name"}
        eq: {oneOf: [{$ref: "#/components/schemas/Bound"}, {type: array, maxItems: 4, items: {$ref: "#/components/schemas/Bound"}}]}
        prefix: {type: string, description: Matches the strings that start so.}
        start: {$ref: "#/components/schemas/Bound"}
        end: {$ref: "#/components/schemas/Bound"}
        reverse: {type: boolean}
        limit: {$ref: "#/components/schemas/Limit"}
        cursor: {$ref: "#/components/schemas/Cursor"}
        count: {type: boolean, description: Asks for `count` in place of `entries`.}
    Matches:
      description: With a cursor, `count` is that of a part, and the parts add up.
      allOf:
        - type: object
          properties:
            entries: &matchedEntries {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Summary"}}
            count: {type: integer, minimum: 0}
            cursor: {$ref: "#/components/schemas/Cursor"}
        - oneOf:
            - {type: object, required: [entries], properties: {entries: *matchedEntries}}
            - {type: object, required: [count], properties: {count: {type: integer}}}

    # Journals.
    JournalDefinition:
      description: "`keep` is an hour or more, or `never`, and 30 days by default. The same definition again succeeds."
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/MaybePrefixed"
        - {type: object, properties: {keep: {$ref: "#/components/schemas/Duration"}}}
    Journal:
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/MaybePrefixed"
        - type: object
          required: [keep, state, revision]
          properties:
            keep: {type: string, description: "A duration such as `30d`, or `never`."}
            state: {type: string, enum: [starting, ready]}
            revision: {$ref: "#/components/schemas/Revision"}
    Journals:
      type: object
      required: [journals]
      properties: {journals: {type: array, items: {$ref: "#/components/schemas/Journal"}}}
    Journaled:
      description: A key or a prefix that lies inside one journal.
      allOf:
        - $ref: "#/components/schemas/MaybeKeyed"
        - $ref: "#/components/schemas/MaybePrefixed"
        - {type: object, properties: {cursor: {$ref: "#/components/schemas/Cursor"}}}
        - oneOf:
            - {type: object, required: [key], properties: {key: {type: string}}}
            - {type: object, required: [key64], properties: {key64: {$ref: "#/components/schemas/Base64"}}}
            - {type: object, required: [prefix], properties: {prefix: {type: string}}}
            - {type: object, required: [prefix64], properties: {prefix64: {$ref: "#/components/schemas/Base64"}}}
    HistoryRequest:
      allOf:
        - $ref: "#/components/schemas/Journaled"
        - type: object
          properties:
            limit: {$ref: "#/components/schemas/Limit"}
            values: {type: boolean, description: Whether entries have their values of up to 32 KiB; false by default.}
    ChangesRequest:
      description: With neither `cursor` nor `after` it starts from now. `ringkv serve` holds an empty reply for `wait`, up to 25 s.
      allOf:
        - $ref: "#/components/schemas/HistoryRequest"
        - {type: object, properties: {after: {$ref: "#/components/schemas/Moment"}, wait: {$ref: "#/components/schemas/Duration"}}}
    RevertRequest:
      description: With a key, `to` may be left out, which undoes that key's last change.
      allOf:
        - $ref: "#/components/schemas/Journaled"
        - {type: object, properties: {to: {$ref: "#/components/schemas/Moment"}, dry_run: {type: boolean}}}
    Change:
      description: "`entry` and `previous` are the key's entries after and before, where it had one."
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - type: object
          required: [revision, kind, by, at]
          properties:
            revision: {$ref: "#/components/schemas/Revision"}
            kind: {type: string, enum: [put, touch, delete]}
            by: {type: string, description: "The token's name, or the caller's way in, in parentheses."}
            at: {$ref: "#/components/schemas/Time"}
            entry: {$ref: "#/components/schemas/Summary"}
            previous: {$ref: "#/components/schemas/Summary"}
            erased: {type: boolean}
    History:
      type: object
      required: [changes]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        cursor: {$ref: "#/components/schemas/Cursor"}
    Changes:
      type: object
      required: [changes, cursor, revision]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        cursor: {type: string, description: Send it back to go on from here.}
        revision: {$ref: "#/components/schemas/Revision"}
        more: {type: boolean, description: Other changes are ready.}
    Refusal:
      allOf:
        - $ref: "#/components/schemas/Keyed"
        - {type: object, required: [code], properties: {code: {type: string}}}
    Reverted:
      type: object
      required: [refused, revision]
      properties:
        reverted: {type: array, items: {type: string}}
        reverted64: {type: array, items: {$ref: "#/components/schemas/Base64"}}
        refused: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
        revision: {$ref: "#/components/schemas/Revision"}
        cursor: {$ref: "#/components/schemas/Cursor"}

    # Tokens.
    Access: {type: string, enum: [read, write, admin], description: Each includes the one before.}
    Rights:
      description: With a prefix, which admin cannot have, the token reaches only the keys that start so.
      allOf:
        - $ref: "#/components/schemas/MaybePrefixed"
        - {type: object, required: [access], properties: {access: {$ref: "#/components/schemas/Access"}}}
    DefaultTTL: {type: number, description: The seconds that a put without an expiry gets.}
    Caller:
      allOf:
        - $ref: "#/components/schemas/Rights"
        - type: object
          required: [name]
          properties:
            name: {type: string, description: "The admin token's is `(admin)`. No created token's is in parentheses."}
            default_ttl: {$ref: "#/components/schemas/DefaultTTL"}
    TokenRequest:
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/Rights"
        - {type: object, properties: {ttl: {$ref: "#/components/schemas/TTL"}, default_ttl: {$ref: "#/components/schemas/TTL"}}}
    RotateRequest:
      description: The old secret works for `grace`, which is an hour by default and may be 0, or until the next rotation.
      allOf:
        - $ref: "#/components/schemas/Named"
        - {type: object, properties: {grace: {$ref: "#/components/schemas/Duration"}}}
    Token:
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/Rights"
        - type: object
          required: [created]
          properties:
            created: {$ref: "#/components/schemas/Time"}
            expires: {$ref: "#/components/schemas/Time"}
            grace_until: {$ref: "#/components/schemas/Time"}
            default_ttl: {$ref: "#/components/schemas/DefaultTTL"}
    NewToken:
      allOf:
        - $ref: "#/components/schemas/Token"
        - {type: object, required: [token], properties: {token: {type: string, minLength: 1}}}
    Tokens:
      type: object
      required: [tokens]
      properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}}

    # The server.
    StateLock:
      description: Terraform's account of who holds a lock. Only `ID` is compared, and the rest is kept as it is.
      type: object
      required: [ID]
      properties: {ID: {type: string, minLength: 1}}
      additionalProperties: true
    RingRequest:
      allOf:
        - $ref: "#/components/schemas/MaybeKeyed"
        - {type: object, properties: {arcs: {type: boolean, description: Asks for the arcs.}}}
    Position: {type: integer, format: int64, minimum: 0, maximum: 4294967295, description: A place on the ring.}
    Ring:
      type: object
      required: [nodes]
      properties:
        nodes:
          type: array
          minItems: 1
          items:
            type: object
            required: [name, share]
            properties: {name: {type: string}, share: {type: number, minimum: 0, maximum: 1}}
        owner: {type: string, description: The node of the key that was given.}
        position: {$ref: "#/components/schemas/Position"}
        arcs:
          description: >-
            In ascending order. A node owns the positions after the previous end, up to and including
            its own. The first arc also has those after the last end.
          type: array
          items:
            type: object
            required: [end, node]
            properties: {end: {$ref: "#/components/schemas/Position"}, node: {$ref: "#/components/schemas/Name"}}
        wanted:
          description: This process's KV_NODES, where they differ from the nodes that the store has.
          type: array
          items: {$ref: "#/components/schemas/Name"}
        change:
          description: Set while the nodes are changing. `nodes` are those that reads use meanwhile.
          type: object
          required: [from, to, step, scanned, moved]
          properties:
            from: {type: array, items: {$ref: "#/components/schemas/Name"}}
            to: {type: array, items: {$ref: "#/components/schemas/Name"}}
            step: {type: string, description: "delete-only, write, backfill, read, new-only or sweep, in that order."}
            scanned: {type: integer, minimum: 0, description: The entries that this step has looked at.}
            moved: {type: integer, minimum: 0, description: Those that it has copied or swept.}
    Maintenance:
      type: object
      required: [done]
      properties: {done: {type: boolean}, progress: {type: string, description: "What remains, for people."}}
    Health:
      type: object
      required: [status, store, version]
      properties:
        status: {type: string, enum: [ok]}
        store: {type: string, description: "memory, disk or dynamodb."}
        version: {type: string}
        warning: {type: string, description: Set where each container has its own data and loses it.}
    Error:
      type: object
      required: [error, code]
      properties:
        error: {type: string, minLength: 1, description: "The cause, and the fix where there is one."}
        code:
          type: string
          pattern: "^[a-z_]+$"
          description: >-
            invalid (400), unauthorized (401), forbidden (403), not_found (404), method_not_allowed (405),
            duplicate, exists, out_of_range, not_a_number, not_an_object, index_not_ready and journal_not_ready (409),
            gone (410), condition_failed (412), too_large (413), idempotency_mismatch (422), locked (423),
            throttled (429), internal (500), unavailable (503), outcome_unknown (504) or store_full (507).
        member: {type: integer, minimum: 0, description: "The place in `ops`, from 0, of the member at fault."}
        index: {type: string, description: The unique index behind `duplicate`.}
        current: {$ref: "#/components/schemas/Summary"}

    # Every success comes under `data`.

    StoredReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Stored"}}}
    MaybeValueReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/MaybeValue"}}}
    DeletedReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Deleted"}}}
    ValueReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Value"}}}
    EntryReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Entry"}}}
    CounterReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Counter"}}}
    SummaryReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Summary"}}}
    KeyedReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Keyed"}}}
    ResultsReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Results"}}}
    OutcomesReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Outcomes"}}}
    PageReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Page"}}}
    CountReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Count"}}}
    PurgedReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Purged"}}}
    MatchesReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Matches"}}}
    IndexReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Index"}}}
    IndexesReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Indexes"}}}
    HistoryReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/History"}}}
    ChangesReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Changes"}}}
    RevertedReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Reverted"}}}
    JournalReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Journal"}}}
    JournalsReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Journals"}}}
    KeyedCursorReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/KeyedCursor"}}}
    NewTokenReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/NewToken"}}}
    TokensReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Tokens"}}}
    NamedReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Named"}}}
    CallerReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Caller"}}}
    RingReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Ring"}}}
    MaintenanceReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Maintenance"}}}
    HealthReply: {type: object, required: [data], properties: {data: {$ref: "#/components/schemas/Health"}}}
