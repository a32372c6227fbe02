// Curves on the time axis, by dygraphs. No user's text is ever handed to it.

import {el} from "./dom.js";
import {gridColour, spansOf} from "./lanes.js";

/** @typedef {import("./lanes.js").Palette} Palette */
/** @typedef {import("./track.js").Track<number | null>} Numbers */
/** @typedef {{numbers: Numbers, tone: import("./lanes.js").Tone, dashed?: boolean}} Curve */
/** @typedef {(pen: CanvasRenderingContext2D, graph: Dygraph, palette: Palette) => void} Underlay */

/**
 * @typedef {object} PlotOptions
 * @property {number} [height]
 * @property {boolean} [smooth] or else each value holds until the next
 * @property {boolean} [filled]
 * @property {number[]} [range] by default that of what is in view
 * @property {number[]} [ticks] by default the ends of the range
 * @property {Underlay} [underlay]
 */

/**
 * The places of the values that draw the stretch in view: of each column of pixels, the first, the
 * last and the extremes.
 * @param {Numbers} track
 * @param {{from: number, to: number}} stretch
 * @param {number} pixels
 */
export function outline(track, {from, to}, pixels) {
    const {times, values} = track;
    const last = Math.min(track.indexAt(to) + 1, times.length - 1);
    const places = [];
    for (let first = Math.max(0, track.indexAt(from)), i = first; first <= last; first = i) {
        let low = first;
        let high = first;
        for (; i <= last && times[i] - times[first] <= (to - from) / pixels; i++) {
            if (Number(values[i]) < Number(values[low])) low = i;
            if (Number(values[i]) > Number(values[high])) high = i;
        }
        places.push(first, low, high, i - 1);
    }
    return places;
}

/**
 * @param {import("./view.js").View} view
 * @param {Curve[]} curves with the same times
 * @param {PlotOptions} options
 * @returns {import("./lanes.js").Drawing}
 */
export function plot(view, curves, {height = 56, smooth, filled, range, ticks, underlay}) {
    const element = el("div", {class: "plot", style: `height: ${height}px`});
    /** @type {Dygraph | undefined} */
    let graph;
    return {element, release: () => graph?.destroy(), draw(palette) {
        const width = element.clientWidth;
        const {times} = curves[0].numbers;
        const places = [...new Set(curves.flatMap(({numbers}) => outline(numbers, view, width)))];
        const rows = places.sort((a, b) => a - b)
            .map((i) => [times[i], ...curves.map(({numbers}) => numbers.values[i])]);
        const final = rows[rows.length - 1] || [0, ...curves.map(() => null)];
        const file = [...rows, [Math.max(view.limit, Number(final[0])), ...final.slice(1)]];
        const numbers = rows.flatMap((row) => row.slice(1).flatMap((value) => value ?? []));
        const [least, most] = range || (numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : [0, 1]);
        const marks = (ticks || [...new Set([least, most])])
            .map((v) => ({v, label: Math.abs(v) < 1e7 ? String(Number(v.toPrecision(6))) : v.toExponential(1)}));
        const options = {
            dateWindow: [view.from, view.to],
            labels: ["time", ...curves.map((_, i) => `curve${i}`)],
            series: Object.fromEntries(curves.map(({tone, dashed}, i) =>
                [`curve${i}`, {color: palette[tone], strokePattern: dashed ? [5, 3] : null}])),
            axes: {
                x: {drawAxis: false, ticker: () => view.ticks(width - 44).times.map((v) => ({v, label: ""}))},
                y: {axisLabelWidth: 44, ticker: () => marks},
            },
            valueRange: least < most ? [least, most] : [least - 1, most + 1], yRangePad: 8, rightGap: 0,
            // It keeps labels two lines clear of the bottom, so report.css has their true size.
            axisTickSize: 0, axisLabelFontSize: 4,
            stepPlot: !smooth, fillGraph: filled, fillAlpha: 0.13, strokeWidth: 1.6,
            gridLineColor: gridColour, gridLineWidth: 1, axisLineColor: "transparent",
            legend: "never", interactionModel: {}, highlightCircleSize: 0,
            underlayCallback: underlay &&
                ((/** @type {CanvasRenderingContext2D} */ pen, /** @type {unknown} */ _, /** @type {Dygraph} */ own) =>
                    underlay(pen, own, palette)),
        };
        graph?.resize();
        if (graph) graph.updateOptions({...options, file});
        else graph = new Dygraph(element, file, options);
    }};
}

/**
 * Draws each lamp, while it is lit, as a bar at its floor: hall calls up just above it, those down
 * just below, and car calls on it. A press makes the bar thicker.
 * @param {import("./view.js").View} view
 * @param {import("./recording.js").Recording} recording
 * @returns {Underlay}
 */
export function callBars(view, {signals, end}) {
    const kinds = /** @type {const} */ ({Up: ["▲", "good", 1], Down: ["▼", "warn", -1], car: ["●", "muted", 0]});
    const bars = [...signals].flatMap(([name, {track}]) => {
        const [, part, floor, way] = name.match(/^wire\.(?:Hall|Car)(Call|Light)_(\d+)_[a-z]+(?:_(Up|Down))?$/i) || [];
        if (!part) return [];
        const [sign, tone, side] = kinds[/** @type {keyof kinds} */ (way || "car")];
        return spansOf(track.map((data) => (data[0] ? "true" : "false")), end).filter((span) => !span.shape)
            .map(({from, to}) => ({from, to, floor: Number(floor), pressed: part === "Call", sign, tone, side}));
    });
    return (pen, graph, palette) => {
        const left = graph.toDomXCoord(view.from);
        const apart = Math.min(5, (graph.toDomYCoord(1) - graph.toDomYCoord(2)) / 3.5);
        const shown = bars.filter((bar) => bar.to >= view.from && bar.from <= view.to);
        pen.save();
        Object.assign(pen, {font: "9px sans-serif", textBaseline: "middle", textAlign: "center"});
        for (const {from, to, floor, pressed, sign, tone, side} of shown) {
            const x = Math.max(left, graph.toDomXCoord(from));
            const length = graph.toDomXCoord(Math.min(to, view.to)) - x;
            const y = Math.round(graph.toDomYCoord(floor) - side * apart);
            pen.fillStyle = palette[tone];
            pen.globalAlpha = 0.55;
            pen.fillRect(x, y - (pressed ? 3 : 1), length, pressed ? 6 : 2);
            pen.globalAlpha = 1;
            if (!pressed && (length > 20 || shown.length < 200)) pen.fillText(sign, Math.max(x, left + 5), y);
        }
        pen.restore();
    };
}
