import { z } from 'zod';
import type { EventPayloads } from '../../src-shared/events/index.ts';
import { InputError } from '../../src-shared/failure.ts';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import type { Journal } from '../runtime/journal.ts';
import type { RunHandle } from '../runtime/run-handle.ts';

type Todos = EventPayloads['todo.updated']['todos'];

const STATES = ['not_started', 'in_progress', 'completed', 'failed', 'no_longer_planned'] as const;
const MOST_TODOS = 100;

/** `todo.update`. With a journal to read it back from, a run's list outlasts a restart. */
export function todoTools(journal?: Journal): Capability[] {
  const keyOf = (run: RunHandle): string => `todos:${run.id}`;

  function listOf(run: RunHandle): Todos {
    if (!journal) return (run.context.get(keyOf(run)) as Todos | undefined) ?? [];
    const [last] = journal.read({
      run: run.id,
      kinds: ['todo.updated'],
      newestFirst: true,
      limit: 1,
    });
    return last?.payload.todos ?? [];
  }

  return [
    defineCapability({
      name: 'todo.update',
      description:
        'Keep a to-do list for this run, which the owner can see. Add items, change their states, ' +
        'or pass nothing to read it. Returns the whole list.',
      reach: 'own-files',
      input: z.strictObject({
        add: z.array(z.string().trim().min(1).max(300)).default([]),
        set: z.array(z.strictObject({ id: z.int(), state: z.enum(STATES) })).default([]),
      }),
      execute({ add, set }, { run }) {
        const todos = structuredClone(listOf(run));
        // Adding what is there changes nothing, so a call that is repeated after a crash is safe.
        for (const text of add) {
          if (!todos.some((todo) => todo.text === text))
            todos.push({ id: todos.length + 1, text, state: 'not_started' });
        }
        if (todos.length > MOST_TODOS)
          throw new InputError('too-many', `The list holds at most ${MOST_TODOS} items.`);
        for (const { id, state } of set) {
          const todo = todos[id - 1];
          if (!todo) throw new InputError('unknown-todo', `The list has no item ${id}.`);
          todo.state = state;
        }
        if (add.length + set.length > 0) {
          run.record('todo.updated', { todos }, 'intelligence');
          if (!journal) run.context.set(keyOf(run), todos);
        }
        return { output: { todos } };
      },
    }),
  ];
}
