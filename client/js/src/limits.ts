// The API's limits that the client has to know. Sizes are in bytes.

/** A value above this is large: it goes to and from a signed URL. */
export const maxValue = 4 << 20;
export const maxLargeValue = 1 << 30;
export const maxRequest = maxValue + (64 << 10);
export const maxKey = 512;
/** The longest ttl, in seconds: 100 years. */
export const maxTtl = 100 * 365 * 86400;
export const maxMembers = 1000;
export const maxPage = 1000;
export const maxIdempotencyKey = 256;
/** The longest `wait` of `changes`, in seconds. */
export const maxWait = 25;
/** A value above this goes as the body of a PUT, since escapes or base64 could take it past `maxRequest`. */
export const maxValueInJson = 512 << 10;
