// Decodes the signals of a DBC's messages, as can_db/host/dbc/decode.cpp does.

/**
 * @typedef {object} DbcSignal
 * @property {string} name
 * @property {string} unit
 * @property {number} firstBit its lowest if it is little-endian, and else its highest, counted from the top
 * @property {number} bits
 * @property {boolean} bigEndian
 * @property {"unsigned" | "signed" | "float"} type
 * @property {number} factor
 * @property {number} offset
 * @property {number} [places] of decimals in its factor and offset
 * @property {number} [labels] the place of its value table
 * @property {number} [multiplexer] the place of the signal that selects it
 * @property {string[][]} [cases] the ranges of that signal's raw values that do so
 */

/** @typedef {{length: number, signals: DbcSignal[]}} Layout */
/** @typedef {Map<string, string>[]} Labels value tables, each by the raw value in decimal */

/**
 * @param {DbcSignal} signal
 * @param {Uint8Array} data
 */
function rawBits({firstBit, bits, bigEndian}, data) {
    const [first, last] = [firstBit >> 3, (firstBit + bits - 1) >> 3];
    let whole = 0n;
    for (let i = 0; i <= last - first; i++) whole = whole << 8n | BigInt(data[bigEndian ? first + i : last - i]);
    return BigInt.asUintN(bits, whole >> BigInt(bigEndian ? 7 - (firstBit + bits - 1) % 8 : firstBit % 8));
}

/**
 * @param {DbcSignal} signal
 * @param {Uint8Array} data
 * @returns {number | bigint}
 */
function rawValue(signal, data) {
    const bits = rawBits(signal, data);
    if (signal.type !== "float") return signal.type === "signed" ? BigInt.asIntN(signal.bits, bits) : bits;
    const bytes = new DataView(new ArrayBuffer(8));
    bytes.setBigUint64(0, bits, true);
    return signal.bits === 32 ? bytes.getFloat32(0, true) : bytes.getFloat64(0, true);
}

/** @type {(signal: DbcSignal, data: Uint8Array) => boolean} */
const fitsIn = ({firstBit, bits}, data) => firstBit + bits <= 8 * data.length;

/**
 * Whether the frame is of the signal's page. It may still be too short to hold the signal.
 * @param {Layout} layout
 * @param {DbcSignal} signal
 * @param {Uint8Array} data
 */
function isSelected({signals}, signal, data) {
    for (let inner = signal; inner.multiplexer !== undefined; inner = signals[inner.multiplexer]) {
        const outer = signals[inner.multiplexer];
        if (!fitsIn(outer, data)) return false;
        const page = rawBits(outer, data);
        if (!inner.cases?.some(([first, last]) => BigInt(first) <= page && page <= BigInt(last))) return false;
    }
    return true;
}

/** @type {(layout: Layout, signal: DbcSignal, data: Uint8Array) => boolean} */
export const isPresent = (layout, signal, data) => fitsIn(signal, data) && isSelected(layout, signal, data);

/**
 * The value of a signal that is present, in its unit.
 * @type {(signal: DbcSignal, data: Uint8Array) => number}
 */
export const signalValue = (signal, data) => Number(rawValue(signal, data)) * signal.factor + signal.offset;

/**
 * Tables are written both ways, -1 and 255, whether or not the signal has a sign.
 * @param {Labels} labels
 * @param {DbcSignal} signal
 * @param {Uint8Array} data
 */
export function signalLabel(labels, signal, data) {
    if (signal.labels === undefined) return undefined;
    const [table, bits] = [labels[signal.labels], rawBits(signal, data)];
    const own = table.get(String(rawValue(signal, data)));
    if (signal.type === "float") return own;
    return own ?? table.get(String(bits)) ?? table.get(String(BigInt.asIntN(signal.bits, bits)));
}

/**
 * @param {Labels} labels
 * @param {DbcSignal} signal
 * @param {Uint8Array} data
 */
export function signalText(labels, signal, data) {
    const label = signalLabel(labels, signal, data);
    if (label) return label;
    const {type, bits, factor, offset, places, unit} = signal;
    const value = signalValue(signal, data);
    let number = String(Number(value.toPrecision(type === "float" && bits === 32 ? 7 : 14)));
    if (type !== "float" && factor === 1 && offset === 0) number = String(rawValue(signal, data));
    else if (type !== "float" && places !== undefined) number = String(Number(value.toFixed(Math.min(places, 100))));
    return unit ? `${number} ${unit}` : number;
}

/**
 * As `liftbench show` prints it.
 * @param {Labels} labels
 * @param {Layout} layout
 * @param {Uint8Array} data
 */
export function layoutText(labels, layout, data) {
    if (data.length !== layout.length) return `${data.length} bytes instead of ${layout.length}`;
    return layout.signals.filter((signal) => isPresent(layout, signal, data))
        .map((signal) => `${signal.name}=${signalText(labels, signal, data)}`).join(", ");
}
