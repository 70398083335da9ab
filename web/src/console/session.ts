// Who is logged in, and what they may do. The server decides; this only hides what it would refuse.

import { createContext, use } from "react";
import type { Role, User, Welcome } from "../wire/server";

export const ROLES: Role[] = ["viewer", "analyst", "admin", "owner"];

export const Login = createContext<(Welcome & { user: User }) | null>(null);

export function useLogin() {
  const login = use(Login);
  if (!login) throw new Error("nobody is logged in");
  return login;
}

export const outranks = (role: Role, least: Role) => ROLES.indexOf(role) >= ROLES.indexOf(least);

export const useMay = (least: Role) => outranks(useLogin().user.role, least);
