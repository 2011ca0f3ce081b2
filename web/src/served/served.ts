import { element } from '../dom.ts';
import { type Capabilities, fetchCapabilities, regionWith } from './region.ts';
import { keepTickets } from './ticket.ts';
import { button, troubleView } from './trouble.ts';
import { type Workbench, workbench } from './workbench.ts';

async function capabilitiesAtLast(host: HTMLElement): Promise<Capabilities> {
  for (;;) {
    try {
      return await fetchCapabilities();
    } catch (trouble) {
      await new Promise<void>((resolve) => host.append(troubleView(trouble, button('Try again', resolve))));
      host.lastChild?.remove();
    }
  }
}

/** The page that a region offers at `/`. */
export async function showServedPage(host: HTMLElement): Promise<void> {
  let bench: Workbench | undefined = undefined;
  const tickets = keepTickets(() => bench?.resume());
  const header = element('header', {}, element('h1', {}, 'meshsmith'));
  const page = host.appendChild(element('div', { class: 'served' }, header, tickets.form));

  const capabilities = await capabilitiesAtLast(page);
  header.append(element('p', {}, `Preview a model, then upload it to the region “${capabilities.region}”.`));
  bench = workbench(regionWith(capabilities, tickets));
  page.append(bench.element);
}
