// The floor for an import: csv-parse only reading the file. Usage: node bench/peers/csv-parse.js FILE

import { createReadStream } from "node:fs";
import { parse } from "csv-parse";

createReadStream(process.argv[2]).pipe(parse()).resume();
