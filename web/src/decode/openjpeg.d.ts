// pdf.js publishes its build of OpenJPEG without types.

declare module 'pdfjs-dist/image_decoders/pdf.image_decoders.mjs' {
  export const JpxImage: {
    setOptions(options: {
      useWasm: boolean;
      useWorkerFetch: boolean;
      getHandler(): { sendWithPromise(): Promise<Uint8Array> };
    }): void;
    instance: { decode(bytes: Uint8Array, options: { numComponents: number }): Promise<Uint8ClampedArray> };
  };
}

declare module 'pdfjs-dist/wasm/openjpeg.wasm' {
  const bytes: Uint8Array;
  export default bytes;
}
