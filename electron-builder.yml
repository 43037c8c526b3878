# `npm run dist` builds this machine's installers from this file. docs/contributing.md has the
# variables that turn on signing and notarisation.
appId: app.tollharness.desktop
copyright: Copyright © The Toll Harness Desktop authors
artifactName: ${name}-${version}-${os}-${arch}.${ext}
publish: null

directories:
  output: release
  buildResources: scripts/packaging

extraMetadata:
  desktopName: toll-harness-desktop.desktop

files:
  - LICENSE
  - assets/**
  - bin/**
  - dist/**
  - '!assets/{icons/linux,icons/icon-mac.png,tray/source}'
  - '!dist/{types,index.js,sdk-*.js}'
  - '!**/*.{ts,mts,cts,tsx,map,c,cc,cpp,h,hpp,gyp,gypi}'
  - '!**/node_modules/**/{test,tests,__tests__,benchmark,benchmarks}/**'
  - '!**/node_modules/**/*.{test,spec}.{js,cjs,mjs}'
  - '!**/node_modules/better-sqlite3/{deps,src}/**'
  - '!**/node_modules/better-sqlite3/prebuilds/!(${platform}-${arch}).node'
  - '!**/node_modules/keytar/build/!(Release){,/**}'
  - '!**/node_modules/keytar/build/Release/!(keytar.node){,/**}'
  - '!**/node_modules/{@types,node-addon-api,prebuild-install}/**'
  # Builds for browsers, for `require` or for debugging, where we load another.
  - '!**/node_modules/docx/dist/!(index.mjs)'
  - '!**/node_modules/just-bash/dist/{bin,commands}/**'
  - '!**/node_modules/just-bash/dist/bundle/browser.js'
  - '!**/node_modules/sql.js/dist/!(sql-wasm.js|sql-wasm.wasm)'
  - '!**/node_modules/{jschardet,jszip,pako,@mixmark-io/domino}/{dist,.yarn}/**'
  - '!**/node_modules/jschardet/build/index.cjs'
  - '!**/node_modules/mammoth/mammoth.browser*'
  - '!**/node_modules/pptxgenjs/dist/!(pptxgen.es.js)'
  # just-bash wants TypeScript only where Node cannot strip types, and its sandbox loads no addon.
  - '!**/node_modules/{typescript,@mongodb-js/zstd,node-liblzma}/**'
  - '!**/node_modules/@napi-rs/canvas-*-musl/**'
  # The faces that src-main/capabilities/render/fonts.ts names.
  - '!**/node_modules/@expo-google-fonts/inter/**/*.{png,js}'
  - '!**/node_modules/@expo-google-fonts/inter/{100*,200*,900*,[3568]00*_Italic}/**'

asarUnpack:
  - '**/*.node'
  # Chromium reads them itself.
  - '**/node_modules/@expo-google-fonts/inter/**/*.ttf'

# The native modules use N-API, so the binaries that Node loads serve Electron too.
npmRebuild: false

# The older runtime needs FUSE 2, which Ubuntu no longer installs.
toolsets:
  appimage: 1.0.3

electronLanguages: [en, en-US]

electronFuses:
  # The `toll-harness` command runs on the app's runtime, also where there is no display.
  # With this off it would start Chromium, which is slower and refuses root. The cost is that any
  # program of the owner's can run a script as the app; turn it off if you don't need the command.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # The app keeps no cookies, and a key for them would cost the owner a keychain prompt.
  enableCookieEncryption: false
  # Flipping a fuse breaks Electron's own signature, without which Apple silicon runs nothing.
  resetAdHocDarwinSignature: true

win:
  target: nsis
  icon: assets/icons/icon.png
  # The app's own program cannot read a console's keyboard, so the command runs on a node.exe, which
  # scripts/dist.js adds and which cannot read the archive.
  asarUnpack: ['**/*']
  extraResources:
    - { from: scripts/packaging/toll-harness.cmd, to: bin/toll-harness.cmd }
    - { from: scripts/packaging/edit-path.ps1, to: edit-path.ps1 }

nsis:
  oneClick: true
  perMachine: false
  deleteAppDataOnUninstall: false
  include: scripts/packaging/installer.nsh

mac:
  # keytar and the canvas are installed for one architecture, so `npm run dist` builds each on a Mac of its kind.
  target:
    - { target: dmg, arch: [arm64, x64] }
  icon: assets/icons/icon-mac.png
  category: public.app-category.productivity
  hardenedRuntime: true
  notarize: true
  extraResources:
    - { from: scripts/packaging/toll-harness, to: bin/toll-harness }

linux:
  target: [AppImage, deb]
  executableName: toll-harness-desktop
  syncDesktopName: true
  icon: assets/icons/linux
  category: Utility
  synopsis: Field an AI agent on the Toll Bench
  maintainer: The Toll Harness Desktop authors <maintainers@toll-harness-desktop.invalid>
  desktop:
    entry:
      Name: Toll Harness
  extraResources:
    - { from: scripts/packaging/toll-harness, to: bin/toll-harness }

deb:
  packageName: toll-harness-desktop
  depends:
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libgbm1
    - libatspi2.0-0
    - libsecret-1-0
    - libasound2t64 | libasound2
    - xdg-utils
  fpm:
    - scripts/packaging/toll-harness-opt=/usr/bin/toll-harness
