// Every phrase is written in English where it is used, and looked up here.

import chinese from "./chinese.js";

export let language =
  localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh-CN" : "en");

export function switchLanguage() {
  language = language === "en" ? "zh-CN" : "en";
  localStorage.setItem("language", language);
}

/** `{0}`, `{1}` and so on stand for the values. */
export function t(phrase, ...values) {
  const translated = language === "en" ? phrase : (chinese[phrase] ?? phrase);
  return translated.replace(/\{(\d)\}/g, (_, place) => values[place]);
}
