import { element } from './dom.ts';
import type { Finding } from './manifest.ts';

function paragraphsOf(finding: Finding): HTMLElement {
  return element(
    'div',
    {},
    element('p', {}, finding.message),
    finding.where && element('p', { class: 'where' }, `At ${finding.where}`),
    finding.remedy && element('p', { class: 'remedy' }, finding.remedy),
  );
}

function itemOf(first: Finding, alike: readonly Finding[]): HTMLElement {
  const summary = element('summary', {}, `${alike.length} more like this`);
  const more = element('details', {}, summary);
  for (const finding of alike) more.append(paragraphsOf(finding));
  return element('li', { 'data-code': first.code }, paragraphsOf(first), alike.length > 0 && more);
}

/** A long list is folded to one item for each code, so that a fault that repeats does not bury the others. */
export function findingList(kind: 'refusal' | 'warning' | 'fault', findings: readonly Finding[]): HTMLElement {
  const mostUnfolded = 6;
  const groups = new Map<string | number, { first: Finding; alike: Finding[] }>();
  for (const [index, finding] of findings.entries()) {
    const key = findings.length > mostUnfolded ? finding.code : index;
    const group = groups.get(key);
    if (group) group.alike.push(finding);
    else groups.set(key, { first: finding, alike: [] });
  }
  const items = [...groups.values()].map(({ first, alike }) => itemOf(first, alike));
  return element('ul', { class: `findings ${kind}s` }, ...items);
}
