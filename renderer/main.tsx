import './no-eval.ts';
import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './ui/base.css';
import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './engine/queries.ts';
import { keepAddress } from './navigation/address.ts';
import { appearanceManager } from './shell/appearance.ts';
import { connectToEngine } from './shell/connect.ts';
import { App } from './shell/app.tsx';
import { CrashScreen } from './shell/crash-screen.tsx';
import { theme, themeVariables } from './ui/theme.ts';

keepAddress();
connectToEngine();
createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={themeVariables}
      defaultColorScheme="auto"
      colorSchemeManager={appearanceManager}
    >
      <QueryClientProvider client={queryClient}>
        <CrashScreen>
          <App />
        </CrashScreen>
      </QueryClientProvider>
      <Notifications position="bottom-center" />
    </MantineProvider>
  </StrictMode>,
);
