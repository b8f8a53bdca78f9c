// Decodes the data that report/html/document.c embeds: zlib streams in base64.

/**
 * Returns the decompressed content of the element with this id, and releases the element.
 * @param {string} elementId
 */
export async function readPayload(elementId) {
    const element = /** @type {HTMLElement} */ (document.getElementById(elementId));
    const binaryString = atob(element.textContent);
    element.remove();
    const compressed = new Uint8Array(binaryString.length);
    for (let index = 0; index < compressed.length; index++)
        compressed[index] = binaryString.charCodeAt(index);
    const stream = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {number} value */
export function decodeZigzag(value) {
    return value % 2 ? -(value + 1) / 2 : value / 2;
}

/** Reads consecutive LEB128 values, which are exact up to 2^53. */
export class VarintReader {
    #bytes;
    #offset = 0;

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.#bytes = bytes;
    }

    readUnsigned() {
        let value = 0;
        for (let scale = 1; ; scale *= 128) {
            const byte = this.#bytes[this.#offset++];
            value += (byte & 127) * scale;
            if (!(byte >= 128)) return value;
        }
    }

    readZigzag() {
        return decodeZigzag(this.readUnsigned());
    }

    /** Reads a value stored plus 1, where 0 stands for NaN. */
    readOptional() {
        return (this.readUnsigned() || NaN) - 1;
    }

    /** Reads a length, and returns the range of that many following bytes. */
    skipBytes() {
        const size = this.readUnsigned();
        this.#offset += size;
        return { start: this.#offset - size, end: this.#offset };
    }
}
