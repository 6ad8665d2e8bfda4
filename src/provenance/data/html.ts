const START =
  /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|!--|(?:html|head|body|meta|title|script|link|style|div|form|table|h1|p|br)[\s>/])/i;

/** By its first characters, since servers send data as text/html too. */
export function isHtml(start: string): boolean {
  return START.test(start);
}
