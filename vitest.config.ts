import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Some tests start processes, which a busy machine can slow a great deal.
    testTimeout: 60_000,
    globalSetup: "test/support/announce.ts",
    // The command runs in the tests' process and changes its folder, which a thread cannot do.
    pool: "forks",
    maxWorkers: "100%",
    // Files share a process, so the product is loaded and compiled once for each core.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    unstubGlobals: true,
  },
});
