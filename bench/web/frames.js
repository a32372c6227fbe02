// Unpacks and decodes frames and wire values. bench/report/rows.hpp describes their bytes.

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {number} offset
 * @property {number} size
 * @property {"number" | "signed" | "flag" | "floor" | "choice"} kind
 * @property {string} unit
 * @property {number} decimals
 * @property {string[]} choices
 */

/**
 * @typedef {object} Row
 * @property {number} time in seconds
 * @property {number} id SocketCAN's can_id
 * @property {number} sender
 * @property {number} bus its place among the buses
 * @property {number} fd SocketCAN's flags of an FD frame, or 0
 * @property {Uint8Array} data
 * @property {number} flags of `rowFlags`
 */

export const rowFlags = {fresh: 1, dropped: 2, changed: 4, wire: 8};

/**
 * The bytes of a data element of the page.
 * @param {Element} element
 */
export async function unpack(element) {
    const text = atob(element.textContent || "");
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const {readable, writable} = new DecompressionStream("deflate");
    const [reader, writer] = [readable.getReader(), writable.getWriter()];
    writer.write(packed).then(() => writer.close());
    const parts = [];
    for (let part = await reader.read(); !part.done; part = await reader.read()) parts.push(part.value);
    const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
    let place = 0;
    for (const part of parts) {
        bytes.set(part, place);
        place += part.length;
    }
    return bytes;
}

/** @param {Uint8Array} bytes */
export function readRows(bytes) {
    let place = 0;
    const varint = () => {
        let number = 0;
        for (let weight = 1; ; weight *= 128) {
            const byte = bytes[place++];
            number += (byte & 127) * weight;
            if (!(byte & 128)) return number;
        }
    };
    /** @type {Row[]} */
    const rows = [];
    /** @type {Row[]} */
    const slots = [];
    let micros = 0;
    while (place < bytes.length) {
        const head = varint();
        const flags = head & 15;
        const before = flags & rowFlags.fresh ? undefined : slots[head >> 4];
        const time = (micros += varint()) / 1e6;
        const id = before ? before.id : varint();
        const sender = before ? before.sender : varint();
        const form = before ? 0 : varint();
        const [bus, fd] = before ? [before.bus, before.fd] : [form >> 10, form >> 7 & 7];
        const data = before ? before.data : bytes.subarray(place, (place += form & 127));
        rows.push((slots[head >> 4] = {time, id, sender, bus, fd, data, flags}));
    }
    return rows;
}

/** @type {(number: number, digits: number) => string} */
const hex = (number, digits) => number.toString(16).toUpperCase().padStart(digits, "0");

/** @type {(data: Uint8Array, between: string) => string} */
const hexBytes = (data, between) => Array.from(data, (byte) => hex(byte, 2)).join(between);

/** @param {number} id */
export const hexId = (id) => hex(id & 0x1FFFFFFF, id >>> 31 ? 8 : 3);

/**
 * As candump logs it.
 * @param {Row} row
 */
export const rawFrame = ({id, fd, data}) =>
    `${hexId(id)}#${fd ? `#${fd & 3}` : ""}${id & 0x40000000 ? "R" : hexBytes(data, "")}`;

/**
 * A number that differs for each ID on each bus.
 * @param {{id: number, bus?: number}} item
 */
export const keyOf = ({id, bus = 0}) => bus * 2 ** 32 + id;

/** @type {(fields: Field[], data: Uint8Array) => boolean} */
export const isWhole = (fields, data) => data.length === Math.max(...fields.map((f) => f.offset + f.size));

/**
 * In the field's unit.
 * @param {Field} field
 * @param {Uint8Array} data
 */
export function fieldValue(field, data) {
    let raw = 0;
    for (let i = 0; i < field.size; i++) raw += data[field.offset + i] * 256 ** i;
    return (field.kind === "signed" ? raw | 0 : raw) / 10 ** field.decimals;
}

/**
 * @param {Field} field
 * @param {Uint8Array} data
 */
export function fieldText(field, data) {
    const value = fieldValue(field, data);
    if (field.kind === "flag" && value <= 1) return value ? "true" : "false";
    return field.choices[value] || `${value} ${field.unit}`.trim();
}

/**
 * As `liftbench show` prints it.
 * @param {Field[]} fields
 * @param {Uint8Array} data
 */
export function valueText(fields, data) {
    if (!isWhole(fields, data)) return `[${hexBytes(data, " ")}]`;
    if (fields.length === 1) return fieldText(fields[0], data);
    return fields.map((field) => `${field.name}=${fieldText(field, data)}`).join(" ");
}
