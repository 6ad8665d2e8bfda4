import { execFileSync } from "node:child_process";
import { project } from "./project.ts";

export function git({ root }, ...args) {
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((pair) => [
    "-c",
    pair,
  ]);
  return execFileSync("git", [...settings, ...args], { cwd: root, encoding: "utf8" });
}

export function commit(made) {
  git(made, "add", "-A");
  git(made, "commit", "-qm", "A version");
  return made;
}

/** A project whose files are the first commit on main. */
export function committed(files) {
  const made = project(files);
  git(made, "init", "-qb", "main");
  return commit(made);
}
