import * as z from "zod";
import { configForm } from "./config.ts";

/** The JSON Schema of lineage.yaml, in the draft that editors support best. */
export function configJsonSchema(): object {
  return { title: "lineage.yaml", ...z.toJSONSchema(configForm, { io: "input", target: "draft-7" }) };
}
