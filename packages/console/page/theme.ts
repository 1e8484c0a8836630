import { createContext } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

type Theme = 'light' | 'dark';

const KEY = 'quern.theme';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (prefersDark.matches ? 'dark' : 'light');
const currentTheme = (): Theme =>
  (['light', 'dark'] as const).find((theme) => theme === localStorage[KEY]) ?? systemTheme();

/** For what is painted on a canvas, which style sheets don't reach. */
export const ThemeContext = createContext<Theme>('light');

/** Follows the system, unless the user has chosen the other theme. */
export function useTheme(): [Theme, toggle: () => void] {
  const [theme, setTheme] = useState(currentTheme);
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
    prefersDark.onchange = () => setTheme(currentTheme());
  }, [theme]);
  const toggle = (): void => {
    const other = theme === 'dark' ? 'light' : 'dark';
    if (other === systemTheme()) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, other);
    setTheme(other);
  };
  return [theme, toggle];
}
