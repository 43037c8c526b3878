// just-bash pastes a program into a `try` block of its own. That indents the text of multi-line
// strings, shifts line numbers and hides the script's folder from `import`; and it passes output on
// as lines of text. So it is given this launcher, which runs the program as Python would.
import { posix } from 'node:path';
import { bytesOutput, decodeBytesToUtf8, defineCommand, unsafeBytesFromLatin1 } from 'just-bash';
import type { Command, ExecResult, ResolvedCommandContext } from 'just-bash';
import { MAX_PYTHON_BYTES } from './limits.ts';

/** Starts a line that holds a piece of stdout in base64. */
const PIECE = '\x1e';

const LAUNCHER = `
def _launch(kind, name, source, folder):
    import binascii, errno, io, linecache, os, sys, types

    def too_large(path):
        return path and os.path.isfile(path) and os.path.getsize(path) > ${MAX_PYTHON_BYTES}

    class Stdout(io.RawIOBase):
        # The first lines go at once, so that they outlive a deadline. Each piece costs a round trip.
        size, prompt, held = 0, 100, bytearray()
        def writable(self): return True
        def fileno(self): return 1
        def send(self):
            if self.held: os.write(1, b'\\x1e' + binascii.b2a_base64(self.held))
            self.held.clear()
        def write(self, data):
            self.size += len(data)
            if self.size > ${MAX_PYTHON_BYTES}:
                os.write(2, b'python3: output size limit exceeded (8 MiB)\\n')
                os._exit(1)
            self.held += data
            self.prompt -= 1
            if self.prompt > 0 or len(self.held) > 65536: self.send()
            return len(data)

    raw = Stdout()
    sys.stdout = sys.__stdout__ = io.TextIOWrapper(io.BufferedWriter(raw), 'utf-8', line_buffering=True)
    # just-bash mounts the files at /host, and redirects only some uses of an absolute path.
    os.rename('/tmp', '/_launcher')
    for top in ('/work', '/tmp'): os.symlink('/host' + top, top)
    sys.dont_write_bytecode = True
    sys.argv[0] = name
    sys.path.insert(0, '/host' + folder)
    main = types.ModuleType('__main__')
    sys.modules['_launcher'], sys.modules['__main__'] = sys.modules['__main__'], main
    try:
        if kind == 'module':
            import runpy
            runpy.run_module(name, run_name='__main__', alter_sys=True)
            return
        if kind == 'file':
            if not os.path.isfile(name): sys.exit(f"python3: can't open file {name!r}: No such file")
            main.__file__ = name
            with open(name, 'rb') as file: source = file.read()
        else:
            name = '<script>'
            linecache.cache[name] = (0, None, source.splitlines(True), name)
        if kind == 'stdin': sys.stdin = io.StringIO()
        exec(compile(source, name, 'exec'), main.__dict__)
    except SystemExit as stop:
        if not isinstance(stop.code, (int, type(None))): print(stop.code, file=sys.stderr)
        raise
    except MemoryError:
        os.write(2, b'python3: out of memory\\n')
        os._exit(1)
    except BaseException as error:
        import traceback
        if isinstance(error, ModuleNotFoundError):
            error.add_note('There is only the standard library, less sqlite3, zoneinfo, lzma and ctypes, and no pip.')
        if isinstance(error, OSError) and (error.errno == errno.EIO or too_large(error.filename)):
            error.add_note('Python here reads and writes files of at most 8 MiB. Use split, awk or sqlite3.')
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        sys.exit(1)
    finally:
        raw.prompt = sys.maxsize
        if not sys.stdout.closed: sys.stdout.flush()
        raw.send()
`;

interface Program {
  kind: 'code' | 'module' | 'file' | 'stdin';
  /** `sys.argv[0]`. */
  name: string;
  source?: string;
  args: string[];
}

/** Undefined for what just-bash answers well by itself: `--version`, `--help` and mistakes. */
function programOf(words: string[], { stdin }: ResolvedCommandContext): Program | undefined {
  const start = words.findIndex((word) => !/^-[uBEIsSq]+$/.test(word));
  const [first = '-', ...rest] = start < 0 ? [] : words.slice(start);
  const [value, ...args] = rest;
  if (first === '-')
    return { kind: 'stdin', name: first, source: decodeBytesToUtf8(stdin), args: rest };
  if (!first.startsWith('-')) return { kind: 'file', name: first, args: rest };
  if (value === undefined) return undefined;
  if (first === '-c') return { kind: 'code', name: first, source: value, args };
  return first === '-m' ? { kind: 'module', name: value, args } : undefined;
}

function joinPieces(stdout: string): string {
  const bytes = stdout
    .split(/(?<=\n)/)
    .map((line) =>
      line.startsWith(PIECE) ? Buffer.from(line.slice(1), 'base64') : Buffer.from(line),
    );
  return Buffer.concat(bytes).toString('latin1');
}

async function python(words: string[], context: ResolvedCommandContext): Promise<ExecResult> {
  const { cwd, fs, origCommand } = context;
  if (!origCommand) throw new Error('just-bash has no python3.');
  const program = programOf(words, context);
  if (!program) return origCommand(words);
  const { kind, name, source = '', args } = program;
  const folder = kind === 'file' ? posix.dirname(fs.resolvePath(cwd, name)) : cwd;
  const call = `_launch(${[kind, name, source, folder].map((text) => JSON.stringify(text)).join()})`;
  const { stdout, stderr, exitCode } = await origCommand(['-c', LAUNCHER + call, ...args]);
  return { ...bytesOutput(unsafeBytesFromLatin1(joinPieces(stdout))), stderr, exitCode };
}

export const pythonCommands: Command[] = ['python3', 'python'].map((name) =>
  defineCommand(name, python),
);
