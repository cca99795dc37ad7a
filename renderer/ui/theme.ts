import { createTheme, type CSSVariablesResolver } from '@mantine/core';

const formField = {
  defaultProps: { size: 'sm', inputWrapperOrder: ['label', 'input', 'description', 'error'] },
};

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontFamilyMonospace: "'JetBrains Mono Variable', ui-monospace, monospace",
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
  primaryColor: 'brand',
  primaryShade: 6,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  colors: {
    brand: [
      '#eef0ff',
      '#dde1ff',
      '#bcc3ff',
      '#a3acff',
      '#8590fb',
      '#6670f0',
      '#4f55e0',
      '#4245c6',
      '#37399f',
      '#2c2e7c',
    ],
    dark: [
      '#e4e6ee',
      '#c3c7d4',
      '#9ba1b3',
      '#7d8396',
      '#363b4a',
      '#2a2e3b',
      '#21242f',
      '#1a1d26',
      '#14161c',
      '#0e1014',
    ],
  },
  components: {
    TextInput: formField,
    PasswordInput: formField,
    Autocomplete: formField,
    NativeSelect: formField,
    Textarea: formField,
    Tooltip: { defaultProps: { openDelay: 350, withArrow: true, multiline: true, maw: 360 } },
    Modal: {
      defaultProps: {
        centered: true,
        closeButtonProps: { 'aria-label': 'Close' },
        overlayProps: { backgroundOpacity: 0.45 },
      },
    },
  },
});

/** Mantine's own greys and red are too faint for small text. */
export const themeVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#5d6476',
    '--mantine-color-error': '#c22a3a',
    '--mantine-color-placeholder': '#767d8f',
    '--mantine-color-text': '#1b1e28',
  },
  dark: {
    '--mantine-color-dimmed': '#9ba1b3',
    '--mantine-color-error': '#ff8793',
    '--mantine-color-placeholder': '#868ca0',
  },
});
