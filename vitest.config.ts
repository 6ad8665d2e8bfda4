import { defineConfig } from "vitest/config";

export default defineConfig({
  // Tests start the real command, which a busy machine can slow a great deal.
  test: { include: ["test/**/*.test.ts"], testTimeout: 60_000, globalSetup: "test/support/announce.ts" },
});
