// The time axis: an overview of the whole run, the rows in view, and the cursor across them.

import {el, setText} from "./dom.js";
import {canvasDrawing, readPalette, ruler} from "./lanes.js";
import {isError, seconds} from "./outcome.js";
import {outline} from "./plots.js";
import {eventRows, liftRows, loadRows, signalRow} from "./rows.js";
import {listSignals} from "./signals.js";
import {followPointer, onDrag, transport} from "./transport.js";

/** @typedef {import("./recording.js").Recording} Recording */
/** @typedef {import("./view.js").View} View */

/**
 * The whole run, as the car's path or the first bus's load, with errors and a frame around what is in view.
 * @param {Recording} recording
 * @param {View} view
 */
function overview({hasPlant, plant, building, loads, violations}, view) {
    const path = !hasPlant ? loads[0].map(({busy}) => 22 - 0.18 * busy)
        : plant.map((state) => 22 - 18 * state.position / (building.floors - 1) / building.floorHeight);
    const drawing = canvasDrawing(26, (pen, width, palette) => {
        const x = (/** @type {number} */ time) => time / view.limit * width;
        for (const i of outline(path, {from: 0, to: view.limit}, width)) pen.lineTo(x(path.times[i]), path.values[i]);
        pen.lineTo(width, path.last ?? 22);
        pen.strokeStyle = palette.muted;
        pen.stroke();
        const frame = /** @type {const} */ ([x(view.from) + 0.5, 0.5, Math.max(2, x(view.span) - 1), 25]);
        pen.strokeStyle = pen.fillStyle = palette.accent;
        pen.strokeRect(...frame);
        pen.globalAlpha = 0.12;
        pen.fillRect(...frame);
        Object.assign(pen, {globalAlpha: 1, fillStyle: palette.bad});
        for (const error of violations.filter(isError))
            pen.fillText("✕", Math.min(x(error.time_s) - 4, width - 10), 13);
    });
    onDrag(drawing.element, drawing.element, (_, now) => {
        view.show(now * view.limit - view.span / 2, view.span);
        view.go(now * view.limit);
    });
    return drawing;
}

/**
 * A field that takes a signal's name, and offers those that there are.
 * @param {string[]} names
 * @param {(name: string) => void} chosen
 */
function signalPicker(names, chosen) {
    /** @type {HTMLInputElement} */
    const field = el("input", {id: "signal", list: "signals", placeholder: "Add a signal…", autocomplete: "off",
        "aria-label": "Add a signal", spellcheck: "false", input: () => field.setCustomValidity(""), change: () => {
            const typed = field.value.trim().toLowerCase();
            const name = names.find((each) => each.toLowerCase() === typed) ||
                names.find((each) => each.toLowerCase().includes(typed));
            if (!typed) return;
            const example = names.includes("wire.Drive") ? "wire.Drive" : names[names.length - 1];
            const hint = example ? ` Try ${example}.` : "";
            field.setCustomValidity(name ? "" : `This recording has no such signal.${hint}`);
            if (!field.reportValidity() || !name) return;
            field.value = "";
            chosen(name);
        }});
    return [field, el("datalist", {id: "signals"}, names.map((value) => el("option", {value})))];
}

/**
 * @param {Recording} recording
 * @param {View} view
 * @param {string[]} clues the signals to show from the start
 */
export function timeline(recording, view, clues) {
    /** @type {Map<import("./rows.js").TimeRow, HTMLElement>} each with the place for its value */
    const rows = new Map();
    /** @type {(row: import("./rows.js").TimeRow, extra?: HTMLElement) => HTMLElement} */
    const rowElement = (row, extra) => {
        const value = el("span", {class: "value"});
        rows.set(row, value);
        const legend = (row.legend || []).map(([tone, text]) => el("span", {style: `color: var(--${tone})`}, text));
        return el("div", {class: "row", "data-row": row.title},
            el("div", {class: "label"}, extra, el("span", {class: "title", title: row.title}, row.title), value,
                legend.length > 0 && el("span", {class: "legend"}, legend)), row.drawing.element);
    };

    const signals = listSignals(recording);
    const chosen = el("div", {class: "chosen"});
    const choose = (/** @type {string} */ name) => {
        const signal = signals.get(name);
        if (!signal || [...rows.keys()].some((row) => row.title === name)) return;
        const row = signalRow(name, signal(), view);
        const element = rowElement(row, el("button", {type: "button", "aria-label": `Remove ${name}`, click: () => {
            rows.delete(row);
            row.drawing.release?.();
            element.remove();
        }}, "×"));
        chosen.append(element);
        view.tell(view.onRange);
    };

    const [whole, scale] = [overview(recording, view), ruler(view)];
    const cursor = el("div", {class: "cursor"});
    const selection = el("div", {class: "selection", hidden: true});
    const holes = recording.holes.map((hole) =>
        ({...hole, element: el("div", {class: "hole"}, "Left out for size")}));
    const axis = el("div", {id: "axis", tabindex: 0, role: "group", "aria-label": "Time axis"},
        el("div", {class: "row scale"}, el("div"), scale.element),
        eventRows(recording, view).map((row) => rowElement(row)), chosen,
        [...(recording.hasPlant ? liftRows(recording, view) : []), ...loadRows(recording, view)]
            .map((row) => rowElement(row)),
        el("div", {class: "overlay"}, holes.map((hole) => hole.element), selection, cursor));
    followPointer(view, axis, scale.element, selection);
    clues.forEach(choose);

    const placeCursor = () => {
        cursor.style.left = `${100 * view.share(view.cursor)}%`;
        for (const [row, value] of rows) setText(value, (value.title = row.text?.(view.cursor) || ""));
    };
    let drawnWidth = 0;
    view.onCursor.push(placeCursor);
    view.onRange.push(placeCursor, () => {
        const palette = readPalette();
        drawnWidth = scale.element.clientWidth;
        for (const drawing of [whole, scale, ...[...rows.keys()].map((row) => row.drawing)]) drawing.draw(palette);
        for (const {from, to, element} of holes) {
            element.hidden = to < view.from || from > view.to;
            element.style.left = `${100 * Math.max(0, view.share(from))}%`;
            element.style.right = `${100 * Math.max(0, 1 - view.share(to))}%`;
        }
        setText(range, `${seconds(view.span, view.span < 1 ? 3 : 1)} of ${seconds(view.end, 1)}`);
    });
    new ResizeObserver(() => scale.element.clientWidth !== drawnWidth && view.tell(view.onRange))
        .observe(scale.element);

    const moments = [...recording.violations, ...recording.events.filter(({type}) =>
        ["fault", "step", "passenger"].includes(type))].map((each) => each.time_s).sort((a, b) => a - b);
    const range = el("div", {id: "range", class: "muted"});
    return el("section", {class: "card timeline"},
        el("div", {class: "bar"}, transport(view, moments), el("span", {class: "grow"}),
            signalPicker([...signals.keys()].sort(), choose)),
        el("div", {class: "row whole"}, range, whole.element), axis,
        el("p", {class: "muted hint"}, "Click or ← → moves the cursor. Drag on the ruler, Ctrl+wheel or + − zooms. ",
            "Shift+wheel pans. P and N go to events."));
}
