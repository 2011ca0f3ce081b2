// Binary LLSD, as leniently as a viewer reads it.

export type Llsd = undefined | boolean | number | string | Uint8Array | Llsd[] | LlsdMap;
export type LlsdMap = Map<string, Llsd>;

const maxDepth = 96;
const utf8 = new TextDecoder();

/** The value that `bytes` start with, and where it ends. UUIDs are left as bytes. Throws if it is malformed. */
export function parseLlsd(bytes: Uint8Array): { value: Llsd; end: number } {
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let end = 0;

  function skip(count: number): number {
    if (count > bytes.length - end) throw new Error('its LLSD ends early');
    end += count;
    return end - count;
  }
  const take = (count: number): Uint8Array => bytes.subarray(skip(count), end);
  const letter = (): string => String.fromCharCode(numbers.getUint8(skip(1)));
  const length = (): number => numbers.getUint32(skip(4));
  const malformed = (): Error => new Error(`its LLSD is malformed at byte ${end - 1}`);

  function text(marker: string, counted: string): string {
    if (counted.includes(marker)) return utf8.decode(take(length()));
    if (marker !== '"' && marker !== "'") throw malformed();
    let quoted = '';
    for (let next = letter(); next !== marker; next = letter()) quoted += next === '\\' ? letter() : next;
    return quoted;
  }

  function array(depth: number): Llsd[] {
    const items: Llsd[] = [];
    for (let left = length(); left > 0; --left) items.push(value(depth));
    if (letter() !== ']') throw malformed();
    return items;
  }

  function map(depth: number): LlsdMap {
    const entries: LlsdMap = new Map();
    for (let left = length(); left > 0; --left) {
      const key = text(letter(), 'k');
      const entry = value(depth);
      if (!entries.has(key)) entries.set(key, entry);
    }
    if (letter() !== '}') throw malformed();
    return entries;
  }

  function value(depth: number): Llsd {
    if (depth > maxDepth) throw new Error('its LLSD nests too deeply');
    const marker = letter();
    switch (marker) {
      case '!': return undefined;
      case '0': return false;
      case '1': return true;
      case 'i': return numbers.getInt32(skip(4));
      case 'r': return numbers.getFloat64(skip(8));
      case 'd': return numbers.getFloat64(skip(8), true);
      case 'u': return take(16);
      case 'b': return take(length());
      case '[': return array(depth + 1);
      case '{': return map(depth + 1);
      default: return text(marker, 'sl');
    }
  }

  return { value: value(0), end };
}

/** What follows the line `<? LLSD/Binary ?>`, or undefined if the bytes do not start with it. */
export function afterBanner(bytes: Uint8Array): Uint8Array | undefined {
  const banner = /^<\? *llsd\/binary *\?>\s*/i.exec(utf8.decode(bytes.subarray(0, 64)));
  return banner ? bytes.subarray(banner[0].length) : undefined;
}

// A viewer never checks a type: what is missing reads as zero or empty.
export const asMap = (value: Llsd): LlsdMap => (value instanceof Map ? value : new Map());
export const asArray = (value: Llsd): Llsd[] => (Array.isArray(value) ? value : []);
export const asBytes = (value: Llsd): Uint8Array => (value instanceof Uint8Array ? value : new Uint8Array());
export const asNumber = (value: Llsd): number => (typeof value === 'number' ? value : 0);
export const asText = (value: Llsd): string => (typeof value === 'string' ? value : '');

export function asNumbers(value: Llsd, length: number): number[] {
  return Array.from({ length }, (_, i) => asNumber(asArray(value)[i]));
}
