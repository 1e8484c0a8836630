import { useState } from 'preact/hooks';
import { asError, Failure } from './parts.tsx';
import { Server } from './server/server.ts';

/** Asks for something that needs no worker, so that one can log in to see what is wrong with them. */
export async function logIn(user: string, password: string): Promise<Server> {
  const server = new Server(user, password);
  await server.get('activity');
  return server;
}

export function Login({ onLogIn, reason }: { onLogIn: (server: Server) => void; reason?: Error }) {
  const [error, setError] = useState(reason);
  const [isBusy, setBusy] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    const fields = new FormData(form);
    setBusy(true);
    await logIn(`${fields.get('user')}`, `${fields.get('password')}`).then(onLogIn, (thrown) =>
      setError(asError(thrown)),
    );
    setBusy(false);
  }

  return (
    <main class="login">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Log in to Quern</h1>
        <p>Use the account that you use for SQL.</p>
        <label>
          User
          <input name="user" defaultValue="root" autocomplete="username" required />
        </label>
        <label>
          Password
          <input name="password" type="password" autocomplete="current-password" />
        </label>
        {error && <Failure error={error} />}
        <button type="submit" class="primary" disabled={isBusy}>
          Log in
        </button>
      </form>
    </main>
  );
}
