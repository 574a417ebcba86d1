// node run.js SCRIPT FOLDER: runs a script of this folder on FOLDER/page.html, in each of the programs that BROWSERS names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { User } from "./user.js";

const [script, folder] = process.argv.slice(2);
const { default: check } = await import(`./${script}.js`);
const truth = JSON.parse(readFileSync(`${folder}/truth.json`));
// Chromium's sandbox refuses to start as root.
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];

for (const program of (process.env.BROWSERS ?? "chromium firefox-esr").split(" ")) {
  const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();
  const options = program.includes("firefox") ? { browser: "firefox" } : { args: CHROMIUM_FLAGS };
  const browser = await puppeteer.launch({ executablePath, timeout: 120_000, ...options });
  const errors = [];
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => errors.push(error.stack));
    await page.setViewport({ width: 1280, height: 720 });
    const user = new User(page, pathToFileURL(`${folder}/page.html`).href);
    await user.load("");
    await check(user, truth);
    assert.deepEqual(errors, []);
  } catch (error) {
    console.error(`In ${program}:`, ...errors);
    console.error(error.stack);
    process.exitCode = 1;
  } finally {
    await browser.close();
  }
}
