/** A wrong call or unusable input. The message names the cause and what to do; the command exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}
