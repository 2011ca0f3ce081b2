import { element } from '../dom.ts';
import { defaultName, type Model } from './model.ts';
import type { Capabilities, OptionSchema } from './region.ts';
import { button, refuse, Refused } from './trouble.ts';

export interface Choices {
  name: string;
  /** As an upload's query has them. One that is left out takes the region's default. */
  options: Record<string, string>;
  unit?: string;
  up?: string;
}

export interface OptionsForm {
  element: HTMLElement;
  /** Rejects with `Refused` if a field holds what cannot be sent. */
  read(): Promise<Choices>;
  /** Offers the fields that apply to it. */
  fitTo(model: Model): void;
  /** Sets one option, as if the creator had. */
  choose(option: string, value: string): void;
}

type Control = HTMLInputElement | HTMLSelectElement;

const longestName = 255;
/** Carried over to another model, these would change it unnoticed. */
const ofOneModel = ['name', 'unit', 'up', 'turn', 'rigMap'];
const units = { '': 'As declared, or m', m: 'm', cm: 'cm', mm: 'mm', in: 'in' };
const upAxes = { '': 'As declared, or Y', y: 'Y', z: 'Z' };

function select(name: string, labels: (readonly [string, string])[]): HTMLSelectElement {
  return element('select', { name }, ...labels.map(([value, label]) => element('option', { value }, label)));
}

function controlFor(name: string, schema: OptionSchema): Control {
  if (schema.type === 'boolean') {
    const box = element('input', { type: 'checkbox', name });
    box.checked = schema.default === true;
    return box;
  }
  if (schema.contentMediaType)
    return element('input', { type: 'file', name, accept: `.json,${schema.contentMediaType}` });
  // Fitting a garment needs the body's file too, which only the command takes.
  const choices = schema.enum
    ?.map(String)
    .map((value, i): [string, string] => [value, schema['x-labels']?.[i] ?? value])
    .filter(([value]) => name !== 'rig' || value !== 'fit');
  const control = choices
    ? select(name, choices)
    : element('input', {
        type: 'number',
        name,
        min: String(schema.minimum),
        max: String(schema.maximum),
        step: schema.type === 'integer' ? '1' : 'any',
        placeholder: schema['x-whenAbsent']?.replace(/^./, (first) => first.toUpperCase()) ?? 'Default',
      });
  if (schema.default !== undefined) control.value = String(schema.default);
  return control;
}

/** Boxes to tick and files to choose come last, so that the fields before them fill their rows evenly. */
function rankOf({ type, contentMediaType }: OptionSchema): number {
  return contentMediaType ? 2 : Number(type === 'boolean');
}

/** Remedies speak of the command line, so a field bears its flag. */
function field(label: string, flag: string, control: Control, help?: string): HTMLElement {
  control.dataset.flag = flag;
  const caption = element('span', {}, label, ' ', element('code', {}, flag));
  return element('label', help ? { title: help } : {}, caption, control);
}

async function textOf(control: Control): Promise<string> {
  if (control instanceof HTMLSelectElement) return control.value;
  if (control.type === 'checkbox') return String(control.checked);
  const file = control.files?.[0];
  if (!file) return control.value;
  try {
    return JSON.stringify(JSON.parse(await file.text()));
  } catch {
    refuse(
      'invalid_option',
      `The rig map ${file.name} is not JSON, or has changed since you chose it.`,
      'Choose a file that holds an object from the model’s joint names to Bento’s, such as {"Hips": "mPelvis"}.',
    );
  }
}

function checkRanges(controls: Control[]): void {
  const refusals = controls
    .filter((control): control is HTMLInputElement => !control.validity.valid)
    .map((input) => ({
      code: 'invalid_option',
      message: `${input.dataset.flag} cannot be ${input.value || 'what you typed'}.`,
      remedy: `Give a ${input.step === '1' ? 'whole ' : ''}number from ${input.min} to ${input.max}, or nothing.`,
    }));
  if (refusals.length > 0) throw new Refused(refusals);
}

function isTyped(target: EventTarget | null): boolean {
  return target instanceof HTMLInputElement && (target.type === 'text' || target.type === 'number');
}

/** `onTyping` hears of each key in a field, and `onChange` of any other change. */
export function optionsForm({ mesh }: Capabilities, onChange: () => void, onTyping: () => void): OptionsForm {
  const name = element('input', { type: 'text', name: 'name', placeholder: 'As the file' });
  const fieldsOf = (common: boolean): HTMLElement[] =>
    Object.entries(mesh.options)
      .filter(([, schema]) => schema['x-common'] === common)
      .sort(([, a], [, b]) => rankOf(a) - rankOf(b))
      .map(([key, schema]) => field(schema.title, schema['x-flag'], controlFor(key, schema), schema.description));
  const forImports = element(
    'div',
    { class: 'for-imports' },
    field('Unit', '--unit', select('unit', Object.entries(units))),
    field('Up axis', '--up', select('up', Object.entries(upAxes))),
  );
  const form = element(
    'form',
    { class: 'options', 'aria-label': 'Options' },
    element('div', { class: 'fields' }, element('label', {}, element('span', {}, 'Name'), name), ...fieldsOf(true)),
    element(
      'details',
      {},
      element('summary', {}, 'More options'),
      element('div', { class: 'fields' }, ...fieldsOf(false), forImports),
    ),
  );
  const controlOf = (option: string): Control => form.elements.namedItem(option) as Control;
  const rigMap = controlOf('rigMap');
  const removeMap = button('Remove the rig map', () => {
    rigMap.value = '';
    changed();
  });
  const rigMapCell = element('div', {});
  rigMap.parentElement?.before(rigMapCell);
  rigMapCell.append(rigMap.parentElement ?? '', removeMap);
  const controls = [...form.querySelectorAll<Control>('input, select')].filter((control) => control !== name);
  let model: Model | undefined;

  function offerWhatApplies(): void {
    forImports.hidden = model === undefined || model.format === 'GLB';
    for (const control of forImports.querySelectorAll('select')) control.disabled = Boolean(forImports.hidden);
    rigMap.disabled = controlOf('rig').value !== 'retarget';
    removeMap.hidden = rigMap.value === '';
  }

  function changed(): void {
    offerWhatApplies();
    onChange();
  }

  offerWhatApplies();
  // A field's `change` comes as it is left, which may be by a click on a button that the change would remove.
  form.addEventListener('input', ({ target }) => isTyped(target) && onTyping());
  form.addEventListener('change', ({ target }) => isTyped(target) || changed());
  form.addEventListener('submit', (event) => event.preventDefault());

  return {
    element: form,
    async read(): Promise<Choices> {
      checkRanges(controls);
      const chosenName = name.value.trim() || name.placeholder;
      if (new Blob([chosenName]).size > longestName)
        refuse('invalid_option', `The name is longer than ${longestName} bytes.`, 'Give a shorter one.');
      const given: Record<string, string> = {};
      for (const control of controls) {
        const text = control.disabled ? '' : await textOf(control);
        if (text !== '') given[control.name] = text;
      }
      const { unit, up, ...options } = given;
      return { name: chosenName, options, unit, up };
    },
    fitTo(next: Model): void {
      if (model && model.path !== next.path)
        for (const control of [name, ...controls]) if (ofOneModel.includes(control.name)) control.value = '';
      model = next;
      name.placeholder = defaultName(next);
      offerWhatApplies();
    },
    choose(option: string, value: string): void {
      controlOf(option).value = value;
      controlOf(option).focus();
      changed();
    },
  };
}
