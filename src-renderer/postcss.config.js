// Over half of Radix's styles serve its responsive props, which every launch would have to parse.
// The window uses container queries in their place, so they are left out.
const dropRadixBreakpoints = {
  postcssPlugin: 'drop-radix-breakpoints',
  OnceExit(root) {
    root.walkAtRules('media', (rule) => {
      const fromRadix = rule.source?.input.file?.includes('@radix-ui');
      if (fromRadix && rule.params.includes('min-width')) rule.remove();
    });
  },
};

export default { plugins: [dropRadixBreakpoints] };
