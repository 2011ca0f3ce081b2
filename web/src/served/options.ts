import { element } from '../dom.ts';
import { defaultName, type Model } from './model.ts';
import type { Capabilities } from './region.ts';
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
  chooseRig(mode: string): void;
}

type Control = HTMLInputElement | HTMLSelectElement;

const longestName = 255;
/** Carried over to another model, these would change it unnoticed. */
const ofOneModel = ['name', 'unit', 'up', 'rigMap'];
const collisions = { hulls: 'Several hulls', hull: 'One hull', mesh: 'Triangle mesh', box: 'Box', none: 'None' };
const units = { '': 'As declared, or m', m: 'm', cm: 'cm', mm: 'mm', in: 'in' };
const upAxes = { '': 'As declared, or Y', y: 'Y', z: 'Z' };
const textureSizes = ['32', '64', '128', '256', '512', '1024', '2048'];

function select(name: string, labels: Record<string, string> | string[]): HTMLSelectElement {
  const entries = Array.isArray(labels) ? labels.map((value) => [value, value] as const) : Object.entries(labels);
  return element('select', { name }, ...entries.map(([value, label]) => element('option', { value }, label)));
}

function number(name: string, min: number, max: number, step: '1' | 'any', placeholder: string): HTMLInputElement {
  return element('input', { type: 'number', name, min: String(min), max: String(max), step, placeholder });
}

function flagOf({ name }: Control): string {
  return `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** Remedies speak of the command line, so a field bears its flag. */
function field(label: string, control: Control): HTMLElement {
  return element('label', {}, element('span', {}, label, ' ', element('code', {}, flagOf(control))), control);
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
      message: `${flagOf(input)} cannot be ${input.value || 'what you typed'}.`,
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
  const rig = select('rig', mesh.rig.modes);
  const skipTextures = element('input', { type: 'checkbox', name: 'skipTextures' });
  const rigMap = element('input', { type: 'file', name: 'rigMap', accept: '.json,application/json' });
  const forImports = element(
    'div',
    { class: 'for-imports' },
    field('Unit', select('unit', units)),
    field('Up axis', select('up', upAxes)),
  );
  const removeMap = button('Remove the rig map', () => {
    rigMap.value = '';
    changed();
  });
  const form = element(
    'form',
    { class: 'options', 'aria-label': 'Options' },
    element(
      'div',
      { class: 'fields' },
      element('label', {}, element('span', {}, 'Name'), name),
      field('Size, metres', number('size', mesh.scale.minPrimScale, mesh.scale.maxPrimScale, 'any', 'As authored')),
      field('Collision', select('collision', collisions)),
      field('Rig', rig),
    ),
    element(
      'details',
      {},
      element('summary', {}, 'More options'),
      element(
        'div',
        { class: 'fields' },
        field('Most hulls', number('maxHulls', 1, 256, '1', 'Automatic')),
        field('Level error, pixels', number('lodPixels', 0.1, 64, 'any', 'Default')),
        field('Most land impact', number('maxLandImpact', 1, 1_000_000, '1', 'No limit')),
        field('Texture size', select('maxTextureSize', textureSizes)),
        field('Skip textures', skipTextures),
        element('div', {}, field('Rig map, for retarget', rigMap), removeMap),
        forImports,
      ),
    ),
  );
  const controls = [...form.querySelectorAll<Control>('input, select')].filter((control) => control !== name);
  let model: Model | undefined;

  function offerWhatApplies(): void {
    forImports.hidden = model === undefined || model.format === 'GLB';
    for (const control of forImports.querySelectorAll('select')) control.disabled = Boolean(forImports.hidden);
    rigMap.disabled = rig.value !== 'retarget';
    removeMap.hidden = rigMap.value === '';
  }

  function changed(): void {
    offerWhatApplies();
    onChange();
  }

  for (const control of controls) {
    const preset = mesh.defaultOptions[control.name] ?? null;
    if (control === skipTextures) control.checked = preset === true;
    else if (preset !== null && control !== rigMap) control.value = String(preset);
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
    chooseRig(mode: string): void {
      rig.value = mode;
      rig.focus();
      changed();
    },
  };
}
