// Stores a draft whose value is large: it asks for a signed URL, sends the file there, and commits it with a put.
//
// The key changes only at the put, which has the condition of any other save. The bytes are sent once, however
// often a conflict or a failure has that put tried again.

import { call, newIdempotencyKey, putFields } from "./api.js";
import { hasCode, isInDoubt } from "./errors.js";
import { sendFile } from "./transfer.js";

export class Uploader {
  /**
   * The upload whose bytes have been sent.
   * @type {{key: Bytes, file: File, id: string} | undefined}
   */
  #sent;
  /**
   * The idempotency key of each put that got no reply, by its fields. Sent again, it gets the first one's answer.
   * @type {Map<string, string>}
   */
  #unanswered = new Map();

  /**
   * @param {Bytes} key
   * @param {File} file
   * @returns {string | undefined} the id of its upload, if its bytes have been sent
   */
  idOf(key, file) {
    return this.#sent?.key === key && this.#sent.file === file ? this.#sent.id : undefined;
  }

  /**
   * @param {Bytes} key
   * @param {File} file
   * @param {Draft} draft
   * @param {string} condition a version, or "absent"
   */
  async put(key, file, draft, condition) {
    const earlierID = this.idOf(key, file);
    if (earlierID) {
      try {
        return await this.#commit(key, earlierID, draft, condition);
      } catch (error) {
        // An id serves once, for a while, and only the identity that began it.
        if (!hasCode(error, "invalid")) throw error;
      }
    }
    const target = await call("upload", { key64: btoa(key), size: file.size });
    await sendFile(target, file);
    this.#sent = { key, file, id: target.upload };
    return this.#commit(key, target.upload, draft, condition);
  }

  /**
   * @param {Bytes} key
   * @param {string} id
   * @param {Draft} draft
   * @param {string} condition
   */
  async #commit(key, id, draft, condition) {
    const fields = { ...putFields(key, draft, condition), upload: id };
    const request = JSON.stringify([fields, draft.meta]);
    const idempotencyKey = this.#unanswered.get(request) ?? newIdempotencyKey();
    try {
      await call("put", { ...fields, idempotency_key: idempotencyKey }, { meta: draft.meta });
    } catch (error) {
      if (isInDoubt(error)) this.#unanswered.set(request, idempotencyKey);
      throw error;
    }
  }
}
