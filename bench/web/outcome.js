// A run's result, as docs/running.md describes it, and what it says went wrong.

/** @typedef {{monitor: string, severity: string, expected: boolean, time_s: number, detail: string}} Violation */

/**
 * @typedef {object} Result
 * @property {string} verdict
 * @property {string} reason
 * @property {string} building
 * @property {string} rerun
 * @property {number} seed
 * @property {number} sim_seconds
 * @property {{total: number, delivered: number, score: number, mean_satisfaction: number}} passengers
 * @property {{frames: number, dropped: number, load: number, replaced: number, overflowed: number}} bus
 * @property {Violation[]} violations
 * @property {string[]} warnings
 * @property {{file: string, line: number, step: number, time_s: number, expected: string,
 *     seen: string[], frames: string[]}} [failure]
 * @property {{median_lateness_s?: number, p99_lateness_s?: number, worst_lateness_s: number,
 *     lost_frames: number}} [realtime]
 */

/** @param {Violation} violation */
export const isError = (violation) => violation.severity === "error" && !violation.expected;

/**
 * The earliest error. Later ones mostly follow from it.
 * @param {Violation[]} violations
 * @returns {Violation | undefined}
 */
export const firstError = (violations) => violations.filter(isError).sort((a, b) => a.time_s - b.time_s)[0];

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en-US");

/** @type {(time: number, digits?: number) => string} */
export const seconds = (time, digits = 3) => `${time.toFixed(digits)} s`;
