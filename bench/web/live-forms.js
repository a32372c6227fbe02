// The forms that add a passenger and inject a fault. The bench checks what is typed.

import {byId, el, fill, setText} from "./dom.js";

/** @typedef {import("./live-feed.js").Setup} Setup */
/** @typedef {(keys: Record<string, string>) => void} Act takes the keys of a scenario's step */

/**
 * Each fault's kind of target, and its settings as key, label, first value and hint.
 * @type {Record<string, {target: "Messages" | "Nodes" | "Parts" | "Part", settings: string[][]}>}
 */
const faults = {
    power_off: {target: "Nodes", settings: []},
    reset: {target: "Nodes", settings: []},
    drop: {target: "Messages", settings: [["percent", "Percent", "50", "100"], ["burst", "Burst"]]},
    delay: {target: "Messages", settings: [["by", "By", "30ms", ""]]},
    stick: {target: "Parts", settings: [["at", "At", "", "as it is"]]},
    bus_errors: {target: "Nodes", settings: [["percent", "Percent", "50", "100"]]},
    babble: {target: "Nodes", settings: [["id", "ID", "", "0x000"], ["percent", "% of bus", "20", "100"]]},
    clock_drift: {target: "Nodes", settings: [["by", "By", "2%", ""]]},
    late: {target: "Nodes", settings: [["by", "By", "2ms", ""]]},
    fail: {target: "Part", settings: []},
};

/**
 * @param {string} id
 * @param {(values: Record<string, string>) => void} submitted with the fields that are in view and not empty
 * @returns {(name: string) => HTMLInputElement} finds a field
 */
function form(id, submitted) {
    const element = /** @type {HTMLFormElement} */ (byId(id));
    const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (element.elements.namedItem(name));
    element.addEventListener("submit", (event) => {
        event.preventDefault();
        const entries = [...new FormData(element)].filter(([key]) => !field(key).closest("details:not([open])"))
            .map(([key, value]) => [key, String(value).trim()]);
        submitted(Object.fromEntries(entries.filter(([, value]) => value)));
    });
    return field;
}

/**
 * @param {Setup} setup
 * @param {Act} act
 */
export function passengerForm(setup, act) {
    const field = form("passenger", ({from, to}) => act({passenger: `${from} ${to}`}));
    const landings = /** @type {const} */ (["front", "back"])
        .flatMap((hallway) => setup[hallway].map((floor) => ({floor, hallway})))
        .sort((a, b) => a.floor - b.floor);
    for (const name of ["from", "to"]) {
        fill(field(name), landings.map(({floor, hallway}, i) => el("option",
            {value: `${floor} ${hallway.toUpperCase()}`, selected: name === "to" && i === landings.length - 1},
            setup.back.length ? `${floor} ${hallway}` : `Floor ${floor}`)));
    }
}

/**
 * @param {Setup} setup
 * @param {Act} act
 */
export function faultForm(setup, act) {
    const field = form("fault", ({kind, target, ...settings}) => act({[kind]: target || "", ...settings}));
    const targets = {
        Nodes: setup.nodes.map((node) => node.name),
        Messages: ["*", ...setup.messages.map((message) => message.name)],
        Parts: setup.parts,
        Part: setup.fan ? ["brake", "fan"] : ["brake"],
    };
    const chosen = () => {
        const kind = field("kind").value;
        const {target, settings} = faults[kind];
        // A list offers only what fits the text so far, so the field starts empty.
        if (byId("target-label").textContent !== target) field("target").value = "";
        setText(byId("target-label"), target);
        field("target").placeholder = target === "Messages" ? "a name, or * for all" : `such as ${targets[target][0]}`;
        field("for").placeholder = kind === "reset" ? "a pulse" : "until ended";
        fill(byId("targets"), targets[target].map((value) => el("option", {value})));
        fill(byId("settings"), settings.map(([name, label, value, placeholder]) => name === "burst"
            ? el("label", {class: "flag"}, label, el("input", {name, type: "checkbox", value: "true"}))
            : el("label", {}, label, el("input", {name, value, placeholder}))));
    };
    fill(field("kind"), Object.keys(faults).map((kind) => el("option", {}, kind)));
    field("kind").addEventListener("change", chosen);
    chosen();
}
