// Random projects really run, are really changed, and run again. No answer may give a false assurance.
// `FUZZ_RUNS=5000 FUZZ_SEED=2 npx vitest run test/oracle` searches further, and prints its tallies.

import { afterAll, expect, test } from "vitest";
import { runs } from "../resolve/queries.ts";
import { project } from "../support/project.ts";
import { Dice } from "./dice.ts";
import { schemaChange, valueChange } from "./mutations.ts";
import { randomProject, textOf } from "./projects.ts";
import { Server } from "./server.ts";
import { Scanner, schemaTrial, shrunk, valueTrial } from "./trials.ts";

const { seed, numRuns } = runs(40);
const TRIALS_PER_PROJECT = 5;
/** Each fault that is shown is first cut down, which takes a run for each statement. */
const MAX_SHOWN = Number(process.env.FUZZ_SHOWN ?? 3);
/** `FUZZ_FAULT=alarm` shows false alarms in place of false assurances. */
const FAULT = process.env.FUZZ_FAULT ?? "wrong";

const server = new Server();
afterAll(() => server.close());

test.each([
  ["diff: whatever fails is breaking, and what is harmless changes nothing", schemaChange, schemaTrial],
  ["impact: whatever changes is listed", valueChange, valueTrial],
])(
  "%s",
  async (title, mutate, trial) => {
    const scanner = new Scanner(project());
    const tally = { trials: 0, projects: 0, definite: 0, faults: 0 };
    const shown = [];
    for (let number = 0; tally.trials < numRuns; number++) {
      const dice = new Dice(`${seed} ${number} ${title}`);
      const made = randomProject(dice);
      const first = await server.run(made);
      // PostgreSQL refuses some combinations, such as MERGE into a table with a rule.
      if (first.error) continue;
      tally.projects++;
      for (let count = 0; count < TRIALS_PER_PROJECT && tally.trials < numRuns; count++) {
        const mutation = mutate(dice, made);
        const outcome = await trial(server, scanner, made, first, mutation);
        if (!outcome) continue;
        tally.trials++;
        for (const [name, counts] of Object.entries(outcome.counts)) if (counts) tally[name] = (tally[name] ?? 0) + 1;
        if (!outcome[FAULT] || ++tally.faults > MAX_SHOWN) continue;
        const least = await shrunk(made, async (smaller) => {
          const result = await server.run(smaller);
          const again = !result.error && (await trial(server, scanner, smaller, result, mutation));
          return again?.[FAULT] && again.cause === outcome.cause;
        });
        const sql = [...least.schema, ...least.jobs].map(textOf);
        shown.push([`# ${mutation.label} (${made.layout}): ${outcome[FAULT]}`, ...sql].join("\n"));
      }
    }
    if (process.env.FUZZ_RUNS) console.log(title, JSON.stringify(tally));
    expect.soft(tally.definite / tally.trials).toBeGreaterThan(0.8);
    if (shown.length > 0) expect.fail(`${tally.faults} faults, such as:\n${shown.join("\n\n")}`);
  },
  60_000 + numRuns * 2000,
);
