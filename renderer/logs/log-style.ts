// Reads a terminal's colour codes. Every colour becomes one of six, which each theme keeps readable.

export interface Style {
  colour?: Colour;
  background?: Colour;
  bold?: boolean;
  faint?: boolean;
  italic?: boolean;
  underline?: boolean;
}

/** In the terminal's order, where red, green and blue are the bits 1, 2 and 4. Black and white are plain text. */
const COLOURS = [undefined, 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', undefined] as const;
type Colour = (typeof COLOURS)[number];

const SWITCHES: Record<number, Style> = {
  1: { bold: true },
  2: { faint: true },
  3: { italic: true },
  4: { underline: true },
  22: { bold: false, faint: false },
  23: { italic: false },
  24: { underline: false },
  39: { colour: undefined },
  49: { background: undefined },
};

function nearest(channels: number[]): Colour {
  const middle = (Math.max(...channels) + Math.min(...channels)) / 2;
  return COLOURS[channels.reduce((bits, value, at) => bits + (value > middle ? 2 ** at : 0), 0)];
}

/** Takes `5;INDEX` or `2;RED;GREEN;BLUE` off the front. */
function extendedColour(codes: number[]): Colour {
  if (codes.shift() === 2) return nearest(codes.splice(0, 3));
  const index = codes.shift() ?? 0;
  if (index < 16) return COLOURS[index % 8];
  // A cube of 6 × 6 × 6, and then greys.
  return index < 232 ? nearest([36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6)) : undefined;
}

/** `parameters` is what stands between `ESC [` and `m`. */
export function restyled(before: Style, parameters: string): Style {
  const codes = parameters.split(/;|:+/).map(Number);
  let style = { ...before };
  while (codes.length > 0) {
    const code = codes.shift()!;
    const [tens, units] = [Math.floor(code / 10), code % 10];
    if (code === 0) style = {};
    else if (code in SWITCHES) Object.assign(style, SWITCHES[code]);
    else if (tens === 3 || tens === 9) style.colour = units === 8 ? extendedColour(codes) : COLOURS[units];
    else if (tens === 4 || tens === 10)
      style.background = units === 8 ? extendedColour(codes) : COLOURS[units];
  }
  return style;
}

export function classOf({ colour, background, ...switches }: Style): string {
  const names = Object.entries(switches).flatMap(([name, isOn]) => (isOn ? [name] : []));
  return [colour, background && `on-${background}`, ...names.toSorted()]
    .flatMap((name) => (name ? [`log-${name}`] : []))
    .join(' ');
}
