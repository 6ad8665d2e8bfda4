import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { InputError } from "../../src/model/errors.ts";
import { sendEvents } from "../../src/report/openlineage/send.ts";
import { COMMAND, scanned } from "../support/project.ts";

const events = (count) => Array.from({ length: count }, (_, at) => ({ job: { name: `job${at}` } }));

/** `answer` gives [status, body, headers], or "drop" or "hang". With `batches` off, it is asked only about single events. */
async function catalog(answer, batches = false) {
  const requests = [];
  const pauses = [];
  const server = createServer(async (request, response) => {
    const seen = { path: request.url, key: request.headers.authorization, body: JSON.parse(await text(request)) };
    requests.push(seen);
    const reply = !batches && seen.path.includes("/batch") ? [404] : answer(seen);
    if (reply === "drop") request.socket.destroy();
    else if (reply !== "hang") response.writeHead(reply[0], reply[2]).end(reply[1]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  const send = (count, options = {}) =>
    sendEvents(events(count), { url, apiKey: "hunter2", wait: async (pause) => pauses.push(pause), ...options });
  return { url, requests, pauses, send };
}

test("the command sends the graph with the environment's key, and fails where it is refused", async () => {
  const { url, requests } = await catalog(({ key }) => [key === "Bearer hunter2" ? 204 : 401], true);
  const { root } = await scanned({ "a.sql": "create table t as select x from u" });
  const run = (key) =>
    promisify(execFile)(process.execPath, [COMMAND, "export", "--format", "openlineage", "--url", url], {
      cwd: root,
      env: { ...process.env, OPENLINEAGE_API_KEY: key },
    });
  expect((await run("hunter2")).stdout).toBe(`Sent 1 event to ${url}/api/v1/lineage.\n`);
  expect(requests[0].body).toMatchObject([{ job: { name: "a.sql:t" } }]);
  await expect(run("wrong")).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining("OPENLINEAGE_API_KEY") });
});

test("batches go to the batch endpoint, with the key", async () => {
  const { send, requests, url } = await catalog(() => [204], true);
  expect(await send(5, { batchSize: 2 })).toEqual({ sent: 5, url: `${url}/api/v1/lineage` });
  expect(requests.map(({ path, key, body }) => [path, key, body.length])).toEqual(
    [2, 2, 1].map((size) => ["/api/v1/lineage/batch", "Bearer hunter2", size]),
  );
});

test("a server with no batch endpoint is asked once, then gets each event", async () => {
  const { send, requests } = await catalog(() => [201]);
  expect(await send(7, { batchSize: 2 })).toMatchObject({ sent: 7 });
  expect(
    requests
      .slice(1)
      .map(({ body }) => body.job.name)
      .sort(),
  ).toEqual(events(7).map(({ job }) => job.name));
});

test.each([
  [{ status: "partial_success", summary: { failed: 1 }, failed_events: [{ index: 1 }] }, 1],
  [{ status: "partial_success", summary: { failed: 1 } }, 3],
])("what a batch did not take is sent again", async (result, again) => {
  const { send, requests } = await catalog(
    ({ body }) => [200, Array.isArray(body) ? JSON.stringify(result) : ""],
    true,
  );
  expect(await send(3)).toMatchObject({ sent: 3 });
  expect(requests).toHaveLength(1 + again);
});

test("passing faults are retried, with growing pauses or the server's own", async () => {
  const replies = [[503], "drop", [429, "", { "retry-after": "7" }], [201]];
  const { send, pauses } = await catalog(() => replies.shift());
  expect(await send(1)).toMatchObject({ sent: 1 });
  expect(pauses[1]).toBeGreaterThan(pauses[0]);
  expect(pauses[2]).toBe(7000);
});

test("a lasting fault says how many were sent, and no credential", async () => {
  const { send, url, requests } = await catalog(({ body, key, path }) =>
    body.job.name < "job2" ? [201] : [500, `${key} ${path}`],
  );
  const error = await send(9, { url: `${url}/api/v1/lineage?k=sesame`, concurrency: 1, retries: 2 }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toBe(
    `Sent 2 events to ${url}/api/v1/lineage, then stopped: it answered 500 (Bearer *** /api/v1/lineage?k=***).`,
  );
  expect(requests).toHaveLength(6);
});

test("one refused event does not stop the others", async () => {
  const { send } = await catalog(({ body }) => (body.job.name === "job1" ? [422, "bad name"] : [201]));
  await expect(send(4)).rejects.toThrow(/^Sent 3 events.* It refused 1, first job1: it answered 422 \(bad name\)\.$/);
});

test.each([
  [[401], "Check OPENLINEAGE_API_KEY"],
  [[400], "it takes none of them"],
  [[307, "", { location: "/elsewhere" }], "Redirects are not followed"],
  [[200, "<html>", { "content-type": "text/html" }], "a web page"],
  [[429, "", { "retry-after": "3600" }], "a wait of 3600 s"],
])("%j stops it with no retry", async (reply, message) => {
  const { send, requests, pauses } = await catalog(() => reply, true);
  await expect(send(500)).rejects.toThrow(message);
  expect(pauses).toEqual([]);
  expect(requests.length).toBeLessThan(30);
  expect(requests.filter(({ path }) => path === "/elsewhere")).toEqual([]);
});

test("a server that never answers is given up", async () => {
  const { send } = await catalog(() => "hang", true);
  await expect(send(1, { timeoutMs: 20, retries: 1 })).rejects.toThrow(/^Sent 0 events.*did not answer/);
});

test("a wrong URL or key is refused without being repeated", async () => {
  const { send, url, requests } = await catalog(() => [201]);
  for (const options of [{ url: "hunter2" }, { url: url.replace("//", "//me:hunter2@") }, { apiKey: "hunter2\nx" }]) {
    const error = await send(1, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).not.toContain("hunter2");
  }
  expect(requests).toEqual([]);
});
