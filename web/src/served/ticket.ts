import { element } from '../dom.ts';

/** Regions may share an origin behind one proxy, each under its own path. */
const storageKey = `meshsmith ticket ${location.pathname}`;

function stored(): string | null {
  try {
    return sessionStorage.getItem(storageKey);
  } catch {
    return null;
  }
}

function store(ticket: string | null): void {
  try {
    if (ticket === null) sessionStorage.removeItem(storageKey);
    else sessionStorage.setItem(storageKey, ticket);
  } catch {
    // Where storage is forbidden, the ticket lasts until the page is reloaded.
  }
}

/** Of a ticket or a link that carries one. Null if it could not go in a header. */
function ticketIn(text: string): string | null {
  return /^(?:.*#ticket=)?([\w.~+/=-]+)$/.exec(text.trim())?.[1] ?? null;
}

/** Leaves nothing in the address bar to be bookmarked or shown on a shared screen. */
function takeFromAddress(): string | null {
  if (!location.hash.startsWith('#ticket=')) return null;
  const ticket = ticketIn(location.hash);
  history.replaceState(null, '', location.pathname + location.search);
  return ticket;
}

export interface Tickets {
  /** Asks for a ticket, and is hidden while there is one. */
  form: HTMLElement;
  current(): string | null;
  /** Forgets one that the region would not take, and asks for another. */
  refused(ticket: string): void;
}

/** Keeps the tab's ticket. `onTicket` hears of each that comes after the page has loaded. */
export function keepTickets(onTicket: () => void): Tickets {
  let current: string | null = null;
  const heading = element('h2', {}, 'You need a ticket');
  const input = element('input', { type: 'text', required: '', autocomplete: 'off', spellcheck: 'false' });
  const form = element(
    'form',
    { class: 'ticket' },
    heading,
    element(
      'p',
      {},
      'Open the link that ',
      element('code', {}, 'meshsmith serve'),
      ' printed, or have whoever runs this region make you a ticket: ',
      element('code', {}, 'meshsmith ticket --data DIR --user NAME'),
    ),
    element('label', {}, 'Paste the ticket or its link', input),
    element('button', {}, 'Use this ticket'),
  );

  const keep = (ticket: string | null): void => {
    current = ticket;
    store(ticket);
    form.hidden = ticket !== null;
  };
  const accept = (ticket: string | null): void => {
    if (ticket === null) return;
    keep(ticket);
    form.reset();
    onTicket();
  };

  input.addEventListener('input', () =>
    input.setCustomValidity(ticketIn(input.value) ? '' : 'A ticket is one long word. Paste it alone.'),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    accept(ticketIn(input.value));
  });
  addEventListener('hashchange', () => accept(takeFromAddress()));
  keep(takeFromAddress() ?? stored());

  return {
    form,
    current: () => current,
    refused(ticket: string): void {
      if (ticket !== current) return;
      keep(null);
      heading.textContent = 'Your ticket has expired, or is for another region';
      input.focus();
    },
  };
}
