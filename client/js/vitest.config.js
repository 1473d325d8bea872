export default {
  test: {
    // The tests in test/hosts are run apart, on Node 22 and against the packed package.
    include: ["test/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000 } },
  },
};
