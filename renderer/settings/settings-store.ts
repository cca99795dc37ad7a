import { create } from 'zustand';
import { DEFAULT_SETTINGS, type Settings } from '../../shared/model/settings.ts';

export const useSettings = create<Settings>(() => DEFAULT_SETTINGS);
