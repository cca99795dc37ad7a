// Redraws icon.ico and icon.icns from the page's icon.svg. Usage: node build/icons/draw.ts PATH_TO_CHROMIUM
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';

const WINDOWS_PIXELS = [16, 24, 32, 48, 64, 256];
const MAC_PIXELS = { ic11: 32, ic12: 64, ic07: 128, ic08: 256, ic13: 256, ic09: 512, ic14: 512 };
/** The Dock's icons fill 80% of their square, and the drawing fills 91% of its own. */
const MAC_MARGIN = '5.6vw';

const svg = readFileSync(join(import.meta.dirname, '..', '..', 'renderer', 'public', 'icon.svg'), 'utf8');
const browser = await chromium.launch({ executablePath: process.argv[2] });

async function png(pixels: number, margin: string): Promise<Buffer> {
  const page = await browser.newPage({ viewport: { width: pixels, height: pixels } });
  await page.setContent(`<body style="margin: ${margin}; display: grid">${svg}`);
  return page.screenshot({ omitBackground: true });
}

async function ico(): Promise<Buffer> {
  const images = await Promise.all(WINDOWS_PIXELS.map((pixels) => png(pixels, '0')));
  let offset = 6 + 16 * images.length;
  const entries = images.map((image, position) => {
    // A side of 256 is written as 0. Then come no palette, one plane and 32 bits a pixel.
    const side = (WINDOWS_PIXELS[position] ?? 0) % 256;
    const entry = Buffer.concat([Buffer.from([side, side, 0, 0, 1, 0, 32, 0])], 16);
    entry.writeUInt32LE(image.length, 8);
    entry.writeUInt32LE(offset, 12);
    offset += image.length;
    return entry;
  });
  return Buffer.concat([Buffer.from([0, 0, 1, 0, images.length, 0]), ...entries, ...images]);
}

function icnsBlock(type: string, content: Buffer): Buffer {
  const block = Buffer.concat([Buffer.from(type), Buffer.alloc(4), content]);
  block.writeUInt32BE(block.length, 4);
  return block;
}

const macImages = await Promise.all(
  Object.entries(MAC_PIXELS).map(async ([type, pixels]) => icnsBlock(type, await png(pixels, MAC_MARGIN))),
);
writeFileSync(join(import.meta.dirname, 'icon.icns'), icnsBlock('icns', Buffer.concat(macImages)));
writeFileSync(join(import.meta.dirname, 'icon.ico'), await ico());
await browser.close();
