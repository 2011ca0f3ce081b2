// A JPEG 2000 texture, under Firestorm's rules. The decoder is pdf.js's build of OpenJPEG, which keeps alpha.
import { JpxImage } from 'pdfjs-dist/image_decoders/pdf.image_decoders.mjs';
import openjpeg from 'pdfjs-dist/wasm/openjpeg.wasm';

/** RGBA, top row first. */
export interface Picture {
  width: number;
  height: number;
  pixels: Uint8Array;
  hasAlpha: boolean;
}

const maxSide = 4096;
const leastWaveletLevels = 5;
const startAndSizeMarkers = 0xff4fff51;
const codingStyleMarker = 0xff52;

// pdf.js would fetch its WebAssembly, or else ask its host for it.
JpxImage.setOptions({
  useWasm: true,
  useWorkerFetch: false,
  getHandler: () => ({ sendWithPromise: () => Promise.resolve(openjpeg) }),
});

function waveletLevels(header: DataView): number {
  let segment = 2;
  while (header.getUint16(segment) !== codingStyleMarker) segment += 2 + header.getUint16(segment + 2);
  return header.getUint8(segment + 9);
}

function checkedHeader(bytes: Uint8Array): { width: number; height: number; components: number } {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes.length < 42 || header.getUint32(0) !== startAndSizeMarkers) {
    throw new Error('it is not a raw JPEG 2000 codestream');
  }
  const [width, height, components] = [header.getUint32(8), header.getUint32(12), header.getUint16(40)];
  if (![width, height].every((side) => side <= maxSide && Number.isInteger(Math.log2(side)))) {
    throw new Error(`it is ${width} by ${height} pixels, and each side must be a power of two up to ${maxSide}`);
  }
  if (header.getUint32(24) < width || header.getUint32(28) < height) throw new Error('it has several tiles');
  if (components < 1 || components > 4) throw new Error(`it has ${components} channels`);
  if (waveletLevels(header) < leastWaveletLevels) throw new Error(`it has under ${leastWaveletLevels} wavelet levels`);
  return { width, height, components };
}

/** Rejects if a viewer would mark it as missing. */
export async function decodeTexture(bytes: Uint8Array): Promise<Picture> {
  const { width, height, components } = checkedHeader(bytes);
  const samples = await JpxImage.instance.decode(bytes, { numComponents: components });
  if (samples.length !== width * height * components) throw new Error('its samples do not fill it');

  const pixels = new Uint8Array(4 * width * height).fill(255);
  const sources = [[0, 0, 0], [0, 0, 0, 1], [0, 1, 2], [0, 1, 2, 3]][components - 1] ?? [];
  sources.forEach((source, channel) => {
    for (let i = 0; i < width * height; ++i) pixels[4 * i + channel] = samples[components * i + source] ?? 0;
  });
  return { width, height, pixels, hasAlpha: components % 2 === 0 };
}
