/** The bundler gathers imported style sheets into one for each page. */
declare module "*.css";
