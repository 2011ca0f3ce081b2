import { element } from '../dom.ts';
import { figure } from '../result/words.ts';
import { mebibytes } from './files.ts';
import type { Dropped } from './gather.ts';
import { acceptedFormats } from './model.ts';
import type { Capabilities } from './region.ts';

/** A transfer can be read only during its event. */
function droppedIn(transfer: DataTransfer): Dropped[] {
  return [...transfer.items].flatMap<Dropped>((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : (item.getAsFile() ?? []);
  });
}

function takeDropsAnywhere(zone: HTMLElement, onFiles: (dropped: Dropped[]) => void): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
  addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.add('ready-for-drop');
  });
  addEventListener('dragleave', () => zone.classList.remove('ready-for-drop'));
  addEventListener('drop', (event) => {
    zone.classList.remove('ready-for-drop');
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    onFiles(droppedIn(event.dataTransfer));
  });
}

function limitsNote({ limits, mesh }: Capabilities): HTMLElement {
  const { triangles, materials, imageSide } = mesh.limits;
  return element(
    'p',
    {},
    `A GLB may have ${mebibytes(limits.maxFileBytes)}, ${figure(triangles)} triangles, ${figure(materials)} ` +
      `materials, and images of ${figure(imageSide)} pixels a side.`,
  );
}

function importNote({ preview }: Capabilities): HTMLElement {
  const note = preview.webImport
    ? [
        'Drop side files with the model, or its folder, or a zip: ',
        `up to ${figure(preview.maxFiles)} files and ${mebibytes(preview.maxBytes)}.`,
      ]
    : [
        'FBX, OBJ, DAE, STL and PLY need a server started with ',
        element('code', {}, 'serve --web-import'),
        '. Or make a GLB of them with ',
        element('code', {}, 'meshsmith import'),
        '.',
      ];
  return element('p', {}, ...note);
}

/** A file input that looks like a target. The whole page takes drops for it. */
export function dropZone(capabilities: Capabilities, onFiles: (dropped: Dropped[]) => void): HTMLElement {
  const input = element('input', { type: 'file', multiple: '', 'aria-describedby': 'drop-notes' });
  const take = (dropped: Dropped[]): void => {
    zone.classList.add('used');
    onFiles(dropped);
  };
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    input.value = '';  // So that the same file can be chosen again, once it is mended.
    if (files.length > 0) take(files);
  });
  const zone = element(
    'div',
    { class: 'drop-zone' },
    element(
      'label',
      {},
      input,
      element('strong', {}, 'Drop a model here, or ', element('u', {}, 'choose files')),
      element('span', {}, acceptedFormats(capabilities)),
    ),
    element('div', { id: 'drop-notes' }, limitsNote(capabilities), importNote(capabilities)),
  );
  takeDropsAnywhere(zone, take);
  return zone;
}
