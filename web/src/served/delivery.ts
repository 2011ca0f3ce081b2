// What can be done with a finished preview: upload it, or download it.
import { element } from '../dom.ts';
import { messageOf } from '../errors.ts';
import { isTurnedSource } from '../manifest.ts';
import type { Conversion } from './conversion.ts';
import { type Call, jsonOf, type Region } from './region.ts';
import { button, Failed, refuse, troubleView } from './trouble.ts';

/** What a browser's own headers and the ticket may take of a request's head. */
const headerBytesBesideQuery = 1500;

/** Gives the item's id. */
async function upload(region: Region, { preview, choices }: Conversion, onSent: Call['onSent']): Promise<string> {
  const query = Object.entries({ name: choices.name, ...choices.options })
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join('&');
  if (choices.options.rigMap && query.length + headerBytesBesideQuery > region.capabilities.limits.maxHeaderBytes) {
    refuse(
      'invalid_option',
      'The rig map is too long to go with an upload.',
      'Name only the joints that are not mapped rightly without it, or download the Bento GLB and drop that.',
    );
  }
  const body = new Blob([preview.source], { type: 'model/gltf-binary' });
  const answer = region.ask(`uploads/mesh?${query}`, { method: 'POST', body, onSent });
  return (await jsonOf<{ itemId: string }>(answer)).itemId;
}

function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * The buttons for one conversion. What comes of an upload goes to `receipts`, which outlives them, since an upload
 * goes on when the options change.
 */
export function deliveryPanel(
  region: Region,
  conversion: Conversion,
  receipts: HTMLElement,
  convertAgain: () => void,
): HTMLElement {
  const { name, manifest, source } = conversion.preview;
  const troubles = element('div');

  /** It ignores presses while it is busy, but is not `disabled`, which would lose the keyboard's focus. */
  function action(label: string, work: (pressed: HTMLElement) => Promise<void>): HTMLButtonElement {
    const made = button(label, () => {
      if (made.ariaDisabled === 'true') return;
      made.ariaDisabled = 'true';
      troubles.replaceChildren();
      void work(made);
    });
    return made;
  }

  function download(label: string, ending: string, content: () => Promise<Blob>): HTMLElement {
    return action(`Download ${label}`, async (pressed) => {
      try {
        save(await content(), name + ending);
      } catch (trouble) {
        const isGone = trouble instanceof Failed && trouble.code === 'not_found';
        troubles.append(troubleView(trouble, ...(isGone ? [button('Convert again', convertAgain)] : [])));
      }
      pressed.ariaDisabled = null;
    });
  }

  const uploadButton = action('Upload to the world', async (pressed) => {
    const bar = element('progress', { 'aria-label': 'Upload' });
    const receipt = element('p', {}, `Uploading ${name}… `, bar);
    receipts.append(receipt);
    try {
      const itemId = await upload(region, conversion, (fraction) => (bar.value = fraction));
      receipt.replaceChildren(`Uploaded ${name}. Its item is `, element('code', { class: 'item-id' }, itemId));
      receipt.className = 'uploaded';
      pressed.textContent = 'Uploaded';
    } catch (trouble) {
      if (troubles.isConnected) receipt.remove();
      else receipt.replaceChildren(`The upload of ${name} failed. ${messageOf(trouble)}`);
      troubles.append(troubleView(trouble));
      pressed.ariaDisabled = null;
    }
  });
  uploadButton.classList.add('primary');

  const remade = manifest.model?.file;
  const [kind, suffix] = isTurnedSource(manifest) ? ['turned', '-turned.glb'] : ['Bento', '-bento.glb'];
  const buttons = element(
    'div',
    { class: 'buttons' },
    uploadButton,
    download('GLB', '.glb', async () => new Blob([source], { type: 'model/gltf-binary' })),
    remade && download(`${kind} GLB`, suffix, () => conversion.fetchFile(remade)),
    download('OAR', '.oar', () => conversion.fetchArchive('model.oar')),
    download('IAR', '.iar', () => conversion.fetchArchive('model.iar')),
  );
  const resized = conversion.choices.options.size !== undefined;
  const note = resized && element('p', {}, 'A downloaded GLB keeps its own size. The rest take the new one.');
  return element('section', { class: 'delivery', 'aria-label': 'Upload and download' }, buttons, note, troubles);
}
