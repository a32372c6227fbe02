// The signals of a bench's DBCs and of a user's plant, under the names that scenarios give them.

import {isPresent, layoutText, signalLabel, signalText, signalValue} from "./dbc.js";
import {Track} from "./track.js";

/** @typedef {import("./recording.js").Recording} Recording */
/** @typedef {import("./signals.js").Signal} Signal */
/** @typedef {import("./dbc.js").Layout} Layout */

const mostClues = 8;

/**
 * A signal of a multiplexed message keeps its value while other pages pass. Several pages may have
 * a signal of one name.
 * @param {Recording} recording
 * @param {{layout: Layout, track: Track<Uint8Array>}} message
 * @param {string} name
 * @returns {Signal}
 */
function dbcSignal({labels}, {layout, track}, name) {
    const named = layout.signals.filter((signal) => signal.name === name);
    /** @type {Track<{signal: import("./dbc.js").DbcSignal, data: Uint8Array, value: number}>} */
    const changes = new Track();
    track.values.forEach((data, i) => {
        const signal = named.find((each) => isPresent(layout, each, data));
        if (!signal) return;
        const value = signalValue(signal, data);
        if (changes.last?.signal !== signal || changes.last.value !== value || !Number.isSafeInteger(Math.trunc(value)))
            changes.add(track.times[i], {signal, data, value});
    });
    const words = (/** @type {typeof changes.last} */ change) =>
        (change ? signalText(labels, change.signal, change.data) : "not yet seen");
    const text = (/** @type {number} */ time) => words(changes.at(time));
    if (changes.values.every(({signal, data}) => signalLabel(labels, signal, data)))
        return {text, states: changes.map(words)};
    return {text, numbers: changes.map(({value}) => (Number.isFinite(value) ? value : null))};
}

/**
 * @param {{unit: string, flag: boolean, track: Track<number>}} signal
 * @returns {Signal}
 */
function userPlantSignal({unit, flag, track}) {
    const words = (/** @type {number | undefined} */ value) =>
        (value === undefined ? "" : flag ? String(value !== 0) : `${Number(value.toPrecision(6))} ${unit}`.trim());
    const text = (/** @type {number} */ time) => words(track.at(time));
    return flag ? {text, states: track.map(words)} : {text, numbers: track};
}

/**
 * Each message that was delivered, each of its signals, those of a user's plant, and pins.
 * @param {Recording} recording
 */
export function listNetworkSignals(recording) {
    /** @type {Map<string, () => Signal>} */
    const signals = new Map();
    for (const [name, signal] of recording.plantSignals) signals.set(name, () => userPlantSignal(signal));
    for (const [name, message] of recording.dbcMessages) {
        const words = (/** @type {Uint8Array | undefined} */ data) =>
            (data ? layoutText(recording.labels, message.layout, data) : "not yet seen");
        signals.set(name, () => ({text: (time) => words(message.track.at(time)), states: message.track.map(words)}));
        for (const signal of message.layout.signals)
            signals.set(`${name}.${signal.name}`, () => dbcSignal(recording, message, signal.name));
    }
    return signals;
}

/**
 * The signals that a text names, in its order. A message stands for itself if none of its signals
 * is named. A name after that of a bus means the message on that bus.
 * @param {Recording} recording
 * @param {string} text
 */
function namedSignals({dbcMessages, plantSignals, header}, text) {
    const plain = ` ${text.toLowerCase().replace(/["']/g, "")} `;
    const placeOf = (/** @type {string} */ name, /** @type {(before: string) => boolean} */ mayFollow) => {
        const word = name.toLowerCase();
        for (let at = plain.indexOf(word); word && at >= 0; at = plain.indexOf(word, at + 1)) {
            if (!/\w/.test(plain[at - 1] + plain[at + word.length]) && mayFollow(plain.slice(0, at))) return at;
        }
        return -1;
    };
    const found = [...dbcMessages].flatMap(([fullName, {name, bus, layout}]) => {
        const otherBuses = header.buses.filter((_, i) => i !== bus).map((other) => `${other.name.toLowerCase()}.`);
        const at = placeOf(name, (before) => !otherBuses.some((other) => before.endsWith(other)));
        if (at < 0) return [];
        const isOwn = (/** @type {string} */ before) =>
            !before.endsWith(".") || before.endsWith(`${name.toLowerCase()}.`);
        const signals = layout.signals.map((signal) => ({name: `${fullName}.${signal.name}`,
            at: placeOf(signal.name, isOwn)})).filter((signal) => signal.at >= 0);
        return signals.length ? signals : [{name: fullName, at}];
    });
    const ofPlant = [...plantSignals.keys()]
        .map((name) => ({name, at: placeOf(name.replace(/["']/g, ""), () => true)})).filter(({at}) => at >= 0);
    return [...found, ...ofPlant].sort((a, b) => a.at - b.at).map(({name}) => name);
}

/**
 * The signals to show from the start: those of the first error's step or rule, and then those of
 * the steps before it, the latest first. The outputs and inputs of a user's plant fill the rest.
 * @param {Recording} recording
 * @param {import("./outcome.js").Violation | undefined} error
 */
export function networkClues(recording, error) {
    const failure = recording.result?.failure;
    const ofStep = failure && failure.time_s === error?.time_s ? [failure.expected, ...failure.seen] : [];
    const steps = recording.steps.filter(({from}) => from <= (error?.time_s ?? Infinity)).slice(-20)
        .map(({entry}) => String(entry.text));
    const ofError = [...ofStep, error?.detail || ""].flatMap((text) => namedSignals(recording, text));
    const ofSteps = (error ? steps.reverse() : steps).flatMap((text) => namedSignals(recording, text))
        .filter((name) => !recording.dbcMessages.has(name));
    const ofPlant = [...recording.plantSignals].sort(([, a], [, b]) => Number(a.input) - Number(b.input))
        .map(([name]) => name);
    return [...new Set([...ofError, ...ofSteps, ...ofPlant])].slice(0, mostClues);
}
