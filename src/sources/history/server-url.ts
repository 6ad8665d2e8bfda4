export function isPostgresUrl(text: string): boolean {
  return /^postgres(?:ql)?:\/\//i.test(text);
}

/** The server and database, without the user, the password or any option. */
export function serverName(url: string): string {
  return `postgres://${url.replace(/^[^/]*\/\/(?:.*@)?/s, "").replace(/[?#].*/s, "")}`;
}
