"""Chromium's command line."""

import sys

_FEATURES_OFF = (
    # With these, each visit would start a process. A tab only ever holds one page's own origins.
    *("RenderDocument", "OriginKeyedProcessesByDefault", "SpareRendererForSitePerProcess"),
    # The browser's own interface and services, which cost more than the page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIReloadButton", "PaintHolding"),
    *("Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication"),
    *("BackForwardCache", "HttpsUpgrades", "DestroyProfileOnBrowserClose"),
    # Services for advertising and for the open web, which each load would consult.
    *("BrowsingTopics", "SharedStorageAPI", "ConversionMeasurement", "DIPS", "Prerender2"),
    *("CompressionDictionaryTransport", "Reporting", "NetworkErrorLogging"),
    # Handing a page's loading to other threads costs more CPU than it saves.
    *("BackgroundResourceFetch", "ThreadedBodyLoader", "ThreadedPreloadScanner"),
    "PrecompileInlineScripts",
    # After each click or key, a tab that draws no frames would wait 50 ms for one.
    "DeferRendererTasksAfterInput",
)
_FEATURES_ON = (
    "CDPScreenshotNewSurface",
    # Each request then crosses fewer processes. On Linux, the one that it spares has no sandbox.
    *["NetworkServiceInProcess2"] * (sys.platform == "linux"),
)
FLAGS = (
    *("--headless", "--no-startup-window", "--no-first-run", "--no-default-browser-check"),
    f"--disable-features={','.join(_FEATURES_OFF)}",
    f"--enable-features={','.join(_FEATURES_ON)}",
    "--disable-site-isolation-trials",
    # Optimised code is thrown away with each visit, so only what is very hot is worth compiling.
    "--js-flags=--max-old-space-size=512 --invocation-count-for-maglev=10000"
    " --invocation-count-for-maglev-osr=1000 --invocation-count-for-turbofan=30000",
    "--disable-dev-shm-usage",  # a container has little
    # Whatever would go around the proxy is off.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    # The browser does nothing of its own accord, and leaves the system's keys alone.
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-extensions", "--disable-component-extensions-with-background-pages"),
    *("--disable-default-apps", "--disable-breakpad", "--disable-hang-monitor"),
    *("--disable-search-engine-choice-screen", "--password-store=basic", "--use-mock-keychain"),
    # A page is never slowed or stopped by it.
    *("--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows"),
    *("--disable-renderer-backgrounding", "--disable-ipc-flooding-protection"),
    *("--disable-popup-blocking", "--disable-prompt-on-repost", "--allow-pre-commit-input"),
    # It looks the same on every machine, and has a mouse.
    *("--disable-field-trial-config", "--disable-gpu", "--enable-unsafe-swiftshader"),
    *("--disable-smooth-scrolling", "--hide-scrollbars", "--force-color-profile=srgb"),
    *("--lang=en-US", "--accept-lang=en-US", "--mute-audio"),
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
)
