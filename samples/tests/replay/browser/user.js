// Uses a page with a real mouse and keyboard, and reads only what shows: text, pixels and the address.

import assert from "node:assert/strict";

export const numbersIn = (text) => (text.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);

export function assertNear(shown, values, within, what) {
  assert(shown.length === values.length && shown.every((number, i) => Math.abs(number - values[i]) <= within + 1e-4), `${what}: ${shown}, not ${values}`);
}

export class User {
  constructor(page, url) {
    Object.assign(this, { page, url });
    /** All that has been read. */
    this.log = [];
  }

  async load(address) {
    await this.page.goto("about:blank");
    await this.page.goto(this.url + address);
    await this.page.waitForFunction(() => document.getElementById("clock").textContent || document.querySelector("#notes .bad"));
    await this.settle();
  }

  /** Waits for the page to draw. */
  settle() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  /** Types an address into the open page. */
  async open(parts) {
    const type = (hash) => new Promise((done) => {
      addEventListener("hashchange", () => done(), { once: true });
      location.hash = hash;
    });
    await this.page.evaluate(type, `${new URLSearchParams(parts)}&visit=${this.log.push("")}`);
    await this.settle();
  }

  /** Waits for the address to hold `part`, and gives it. */
  async address(part) {
    await this.page.waitForFunction((part) => location.hash.includes(part), {}, part);
    return this.page.evaluate(() => location.hash);
  }

  async text(selector) {
    const read = (selector) => [document.querySelector(selector)].map((node) => (node?.checkVisibility() ? node.innerText : ""))[0];
    this.log.push(await this.page.evaluate(read, selector));
    return this.log.at(-1);
  }

  async expect(selector, ...parts) {
    const text = await this.text(selector);
    for (const part of parts) assert(text.includes(part), `${selector} lacks "${part}": ${text}`);
  }

  /** The text of each child of each match. */
  rows(selector) {
    return this.page.$$eval(selector, (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent.trim())));
  }

  /** A description list, as an object. */
  async list(selector) {
    const [cells = []] = await this.rows(selector);
    this.log.push(cells.join("\n"));
    return Object.fromEntries(cells.flatMap((cell, i) => (i % 2 ? [] : [[cell, cells[i + 1]]])));
  }

  value(selector) {
    return this.page.$eval(selector, (node) => node.value);
  }

  box(selector) {
    return this.page.$eval(selector, (node) => node.getBoundingClientRect().toJSON());
  }

  /** A place in the window, from shares of an element's box. */
  async spot(selector, across = 0.5, down = 0.5) {
    const { x, y, width, height } = await this.box(selector);
    return [Math.round(x + across * width), Math.round(y + down * height)];
  }

  async point(spot) {
    await this.page.mouse.move(spot[0] + 1, spot[1]);
    await this.page.mouse.move(...spot);
  }

  /** `what` is a selector or a spot. */
  async click(what) {
    await (Array.isArray(what) ? this.page.mouse.click(...what) : this.page.click(what));
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  /** The colours in a square of this side in the middle of the map. */
  middleOfMap(side = 1) {
    const read = (map, side) => {
      const { data } = map.getContext("2d").getImageData((map.width - side) / 2, (map.height - side) / 2, side, side);
      const hex = (at) => `#${Array.from(data.subarray(at, at + 3), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
      return Array.from({ length: side * side }, (_, pixel) => hex(4 * pixel));
    };
    return this.page.$eval("#map", read, side);
  }

  /** Puts a place in the middle of the map, on its floor, and points at it. */
  async visit([x, y, z], parts) {
    await this.open({ x, z, floor: y, metres: 8, ...parts });
    await this.point(await this.spot("#map"));
  }
}
