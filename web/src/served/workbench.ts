// Leads from a drop to a result. There is one attempt at a time, and each new one ends the last.
import { element } from '../dom.ts';
import { showResult } from '../result/result.ts';
import { convert } from './conversion.ts';
import { deliveryPanel } from './delivery.ts';
import { dropZone } from './drop-zone.ts';
import { type Dropped, gather } from './gather.ts';
import { checkModel, type Model, modelsAmong } from './model.ts';
import { optionsForm } from './options.ts';
import { progressLine } from './progress.ts';
import type { Region } from './region.ts';
import { button, Failed, Refused, troubleView } from './trouble.ts';

export interface Workbench {
  element: HTMLElement;
  /** Takes the focus from the ticket's form, and goes on with an attempt that stopped for want of one. */
  resume(): void;
}

const typingPauseMilliseconds = 600;

/** Each change of option that a refusal proposes in full, once. */
function fixesOf({ refusals }: Refused): { option: string; value: string }[] {
  const fixes = refusals
    .flatMap((refusal) => refusal.fixes ?? [])
    .flatMap(({ option, value }) => (value === null ? [] : [{ option, value }]));
  return [...new Map(fixes.map((fix) => [`${fix.option}=${fix.value}`, fix])).values()];
}

export function workbench(region: Region): Workbench {
  const { capabilities } = region;
  const options = optionsForm(capabilities, convertModel, convertAfterTyping);
  const progress = progressLine(cancel);
  const chooser = element('div', { class: 'buttons chooser', role: 'group', 'aria-label': 'Models' });
  const delivery = element('div');
  const receipts = element('div', { class: 'receipts', role: 'log' });
  const outcome = element('div', { class: 'outcome' });

  let model: Model | undefined;
  let current = new AbortController();
  let retry = (): void => undefined;
  let needsTicket = false;

  function endAttempt(): void {
    current.abort();
    needsTicket = false;
    if (delivery.contains(document.activeElement) || outcome.contains(document.activeElement)) progress.focus();
    delivery.replaceChildren();
    outcome.replaceChildren();
  }

  function cancel(): void {
    endAttempt();
    progress.resting('Cancelled.');
    outcome.append(button('Start again', retry));
  }

  function showTrouble(trouble: unknown): void {
    needsTicket = trouble instanceof Failed && trouble.code === 'ticket_refused';
    progress.resting(trouble instanceof Refused ? 'Refused.' : 'Stopped.');
    const buttons =
      trouble instanceof Refused
        ? fixesOf(trouble).map(({ option, value }) =>
            button(`Try ${capabilities.mesh.options[option]?.['x-flag']} ${value}`, () => options.choose(option, value)),
          )
        : needsTicket ? [] : [button('Try again', retry)];
    outcome.replaceChildren(troubleView(trouble, ...buttons));
  }

  /** `work` must leave the page alone once its signal is aborted. */
  function attempt(work: (signal: AbortSignal) => Promise<void>): void {
    endAttempt();
    const { signal } = (current = new AbortController());
    retry = () => attempt(work);
    work(signal).catch((trouble: unknown) => {
      if (signal.aborted) return;
      endAttempt();
      showTrouble(trouble);
    });
  }

  function convertModel(): void {
    const chosen = model;
    if (!chosen) return;
    attempt(async (signal) => {
      checkModel(chosen, capabilities);
      const conversion = await convert(region, chosen, await options.read(), signal, (words, fraction) => {
        if (!signal.aborted) progress.working(words, fraction);
      });
      signal.throwIfAborted();
      progress.working('Drawing…');
      delivery.append(deliveryPanel(region, conversion, receipts, convertModel));
      const result = await showResult(outcome.appendChild(element('div')), conversion.preview);
      if (signal.aborted) return result.dispose();
      signal.addEventListener('abort', () => result.dispose());
      progress.resting(`${chosen.path} is converted.`);
    });
  }

  function convertAfterTyping(): void {
    if (!model) return;
    attempt(async (signal) => {
      progress.working('Waiting for you to finish typing…');
      await new Promise((resolve) => setTimeout(resolve, typingPauseMilliseconds));
      if (!signal.aborted) convertModel();
    });
  }

  function choose(chosen: Model): void {
    model = chosen;
    for (const choice of chooser.children) choice.ariaPressed = String(choice.textContent === chosen.path);
    options.fitTo(chosen);
    convertModel();
  }

  function take(dropped: Dropped[]): void {
    model = undefined;
    chooser.replaceChildren();
    attempt(async (signal) => {
      progress.working('Reading your files…');
      const models = await modelsAmong(await gather(dropped, capabilities.preview, signal), capabilities);
      signal.throwIfAborted();
      const [only, another] = models;
      if (only && !another) return choose(only);
      progress.resting(`There are ${models.length} models. Which one do you want?`);
      chooser.append(...models.map((each) => button(each.path, () => choose(each))));
      chooser.querySelector('button')?.focus();
    });
  }

  addEventListener('pagehide', ({ persisted }) => persisted || current.abort());
  const inputs = element('div', { class: 'inputs' }, dropZone(capabilities, take), options.element);
  return {
    element: element('div', {}, inputs, progress.element, chooser, delivery, receipts, outcome),
    resume(): void {
      if (!needsTicket) return inputs.querySelector('input')?.focus();
      progress.focus();
      retry();
    },
  };
}
