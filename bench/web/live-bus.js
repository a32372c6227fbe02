// The bus table: a row for each ID that has been sent, in order of priority. Values and gaps
// are those of the frames that were delivered.

import {byId, el, fill, setText, table} from "./dom.js";

/** @typedef {import("./live-feed.js").Row} Row */

const titles = ["ID", "Message", "Value", "Data", "Sender", "Gap ", "Frames ", "Lost "];
const cellClasses = ["mono muted", "", "", "mono muted", "muted", "number", "number", "number"];

/** For so many seconds of the run a new value stands out. */
const freshFor = 1;

/** @param {number} raw as SocketCAN's `can_id` */
const isExtended = (raw) => raw >= 2 ** 31;

/** @param {number} raw */
const hexId = (raw) => (raw & 0x1FFFFFFF).toString(16).toUpperCase().padStart(isExtended(raw) ? 8 : 3, "0");

/** @param {number} raw */
const priority = (raw) => (raw & 0x1FFFFFFF) * (isExtended(raw) ? 1 : 2 ** 18);

/** @param {number} seconds */
const duration = (seconds) => (seconds < 0.9995 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);

/**
 * @param {import("./live-feed.js").Setup} setup
 * @returns {{put: (row: Row) => void, show: (state: import("./live-feed.js").State) => void}}
 */
export function busTable(setup) {
    const known = new Map(setup.messages.map((message) => [message.id, message]));
    /** @type {Map<number, {row: Row, changed: number, element: HTMLTableRowElement}>} */
    const lines = new Map();
    const whole = table(titles, []);
    const filter = /** @type {HTMLInputElement} */ (byId("filter"));
    fill(byId("bus"), whole);
    let [time, load, stale] = [0, 0, false];

    function draw() {
        if (whole.tBodies[0].rows.length !== lines.size) {
            const sorted = [...lines.values()].sort((a, b) => priority(a.row.id) - priority(b.row.id));
            fill(whole.tBodies[0], sorted.map((line) => line.element));
        }
        const words = filter.value.toLowerCase().split(/\s+/).filter((word) => word && word !== "-");
        let shown = 0;
        for (const {row, changed, element} of lines.values()) {
            const {name, sender} = known.get(row.id) || {name: "unknown", sender: ""};
            const allLost = row.dropped === row.count;
            const value = allLost ? "none delivered" : row.value || row.data;
            const about = [hexId(row.id), name, value, row.data, sender];
            const text = about.join(" ").toLowerCase();
            element.hidden = !words.every((w) => (w.startsWith("-") ? !text.includes(w.slice(1)) : text.includes(w)));
            if (element.hidden) continue;
            ++shown;
            const overdue = !allLost && (row.gap > 0 || row.dropped > 0) && time - row.time > 3 * row.gap + 0.5;
            const gap = overdue ? `>${Math.floor(time - row.time)} s` : row.gap > 0 ? duration(row.gap) : "";
            [...about, gap, row.count, row.dropped || ""].forEach((each, i) => setText(element.cells[i], String(each)));
            element.title = about.join("\n");
            element.classList.toggle("changed", time - changed < freshFor);
            element.classList.toggle("overdue", overdue || allLost);
        }
        const count = shown === lines.size ? shown : `${shown} of ${lines.size}`;
        setText(byId("bus-facts"), `${count} IDs${load > 0 ? ` · ${Math.round(100 * load)}% load` : ""}`);
        stale = false;
    }

    filter.addEventListener("input", draw);
    setInterval(() => stale && draw(), 200);
    return {
        put(row) {
            const line = lines.get(row.id) ||
                {row, changed: -Infinity, element: el("tr", {}, cellClasses.map((name) => el("td", {class: name})))};
            lines.set(row.id, {...line, row, changed: row.data === line.row.data ? line.changed : row.time});
            stale = true;
        },
        show(state) {
            [time, load, stale] = [state.time, state.busLoad, true];
        },
    };
}
