// Requests to the region that served the page. Every URL is relative, so a proxy may put a prefix before them.
import type { Finding } from '../manifest.ts';
import type { BentoJoint } from '../preview.ts';
import type { Tickets } from './ticket.ts';
import { Failed, Refused } from './trouble.ts';

/** What the page reads of `/capabilities`. */
/** The JSON Schema of one of a conversion's options. */
export interface OptionSchema {
  type: 'string' | 'number' | 'integer' | 'boolean';
  title: string;
  description: string;
  default?: string | number | boolean;
  enum?: (string | number)[];
  minimum?: number;
  maximum?: number;
  contentMediaType?: string;
  'x-flag': string;
  'x-labels'?: string[];
  'x-whenAbsent'?: string;
  'x-common': boolean;
}

export interface Capabilities {
  region: string;
  mesh: {
    limits: { triangles: number; materials: number; imageSide: number };
    options: Record<string, OptionSchema>;
    rig: { skeleton: BentoJoint[] };
  };
  limits: { maxFileBytes: number; maxHeaderBytes: number };
  preview: { webImport: boolean; maxBytes: number; maxFiles: number };
}

interface Problem {
  code?: string;
  detail?: string;
  refusals?: Finding[];
}

const outage = 'The region cannot reach the grid that stores its assets. Try again shortly.';
const plainWords: Record<string, string> = {
  ticket_refused: 'The region did not accept your ticket. Paste a new one above.',
  quota_exceeded: 'You have no storage left on this grid. Ask whoever runs it for a larger quota.',
  rate_limited: 'You have sent too many models in the last minute. Wait a little, and try again.',
  grid_unavailable: outage,
  region_busy: 'The region is too busy just now. Try again shortly.',
  not_found: 'The region no longer has this preview. Convert the model again.',
};

function unreachable(): Failed {
  return new Failed('unreachable', 'The server did not answer. Check that it is running, and try again.');
}

function problemIn(text: string): Problem {
  try {
    return (JSON.parse(text) as Problem | null) ?? {};
  } catch {
    return {};  // A proxy's own page.
  }
}

function troubleOf(status: number, text: string): Error {
  const { code, detail, refusals } = problemIn(text);
  if (refusals?.length) return new Refused(refusals);
  if (code && detail && [400, 415].includes(status)) return new Refused([{ code, message: detail }]);
  if (code) return new Failed(code, plainWords[code] ?? detail ?? code);
  if (status >= 502 && status <= 504) return unreachable();
  if (status === 413) return new Failed('too_large', 'A proxy before the region will not pass a file this large.');
  return new Failed('unknown', `The server answered with status ${status}. Tell whoever runs it.`);
}

export interface Call {
  method?: 'GET' | 'POST';
  body?: Blob;
  /** A request that has been sent whole is still answered, so that the caller can undo what it made. */
  signal?: AbortSignal;
  /** Hears how much of the body has gone, from 0 to 1. */
  onSent?: (fraction: number) => void;
}

/** By XMLHttpRequest, since `fetch` cannot tell how much it has sent. */
function exchange(path: string, ticket: string | null, { method = 'GET', body, signal, onSent }: Call): Promise<Blob> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = (): void => request.abort();
    const letFinish = (): void => signal?.removeEventListener('abort', abort);
    signal?.addEventListener('abort', abort);
    request.open(method, path);
    request.responseType = 'blob';
    if (ticket !== null) request.setRequestHeader('Authorization', `Bearer ${ticket}`);
    request.upload.onprogress = ({ loaded, total }) => onSent?.(loaded / total);
    request.upload.onload = request.onloadend = letFinish;
    request.onabort = () => reject(signal?.reason);
    request.onerror = () => reject(unreachable());
    request.onload = async () => {
      const answer = (request.response as Blob | null) ?? new Blob();
      if (request.status < 300) resolve(answer);
      else reject(troubleOf(request.status, await answer.text()));
    };
    request.send(body);
  });
}

export async function jsonOf<Value>(answer: Promise<Blob>): Promise<Value> {
  return JSON.parse(await (await answer).text()) as Value;
}

export function fetchCapabilities(): Promise<Capabilities> {
  return jsonOf(exchange('capabilities', null, {}));
}

export interface Region {
  capabilities: Capabilities;
  /** Of a path under `/session`. Rejects with `Refused` or `Failed`. */
  ask(path: string, call?: Call): Promise<Blob>;
  /** Outlives the page and never rejects: what is not deleted expires. */
  discard(path: string): Promise<void>;
}

export function regionWith(capabilities: Capabilities, tickets: Tickets): Region {
  return {
    capabilities,
    async ask(path: string, call: Call = {}): Promise<Blob> {
      const ticket = tickets.current();
      if (ticket === null) throw new Failed('ticket_refused', 'The region needs a ticket first. Paste one above.');
      try {
        return await exchange(`session/${path}`, ticket, call);
      } catch (trouble) {
        if (trouble instanceof Failed && trouble.code === 'ticket_refused') tickets.refused(ticket);
        throw trouble;
      }
    },
    async discard(path: string): Promise<void> {
      const ticket = tickets.current();
      if (ticket === null) return;
      const headers = { Authorization: `Bearer ${ticket}` };
      await fetch(`session/${path}`, { method: 'DELETE', headers, keepalive: true }).catch(() => undefined);
    },
  };
}
