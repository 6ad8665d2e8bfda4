#!/usr/bin/env bash
# Installs the package in an empty folder as a user would, then runs the command and the library there.
# Usage: scripts/check-install.sh [pack|git]. With git, it installs the last commit.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

if [[ ${1:-pack} == git ]]; then
  package="git+file://$checkout"
else
  package=./$(npm pack --silent "$checkout" | tail -1)
fi
echo '{ "private": true, "type": "module" }' >package.json
npm install --no-audit --no-fund "$package" @types/node@20

mkdir queries
(cd "$checkout/queries" && tar -c --exclude=.lineage .) | tar -x -C queries
npx lineage scan queries
npx lineage upstream sales_revenue.revenue | grep -F 'sales.closed_deals.contract_value'
npx lineage export --format html --out graph.html
test -s graph.html

cat >use.ts <<'TYPESCRIPT'
import { analyze, type Impact, openGraph } from "sql-lineage-extractor";

const graph = openGraph();
const impact: Impact = graph.impact("closed_deals.months");
graph.close();
const reads: readonly string[] | undefined = analyze("SELECT a FROM t").statements[0]?.reads;
if (impact.breaks.length === 0 || reads?.[0] !== "t") throw new Error("The library gave a wrong answer");
TYPESCRIPT
"$checkout/node_modules/.bin/tsc" --strict --module nodenext --target es2023 --types node use.ts
node use.js
echo "Installed from ${1:-pack}: the command and the library work."
