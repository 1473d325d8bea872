import shared from "../../vitest.config.js";

export default { test: { ...shared.test, include: ["*.test.js"], testTimeout: 300_000 } };
