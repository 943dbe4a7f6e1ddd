/** Starts the machine's own Firefox. Playwright needs a build of its own, so this speaks WebDriver BiDi. */
import { type Browser, launch } from "puppeteer-core";
import { findBrowser } from "./chromium.ts";

/** The value of `browser.download.folderList` under which `browser.download.dir` counts. */
const OWN_FOLDER = 2;

/** @param downloads - The folder in which it saves files. */
export const launchFirefox = (downloads?: string): Promise<Browser> =>
  launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    timeout: 120_000,
    extraPrefsFirefox: downloads
      ? {
          "browser.download.folderList": OWN_FOLDER,
          "browser.download.dir": downloads,
          "browser.download.alwaysOpenPanel": false,
        }
      : {},
  });
